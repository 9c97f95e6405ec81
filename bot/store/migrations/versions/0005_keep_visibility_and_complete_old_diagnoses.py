"""Keep what is public or hidden and an issue's type, and fill in what schema 0001 did not store of a diagnosis."""

import hashlib
from typing import Any

import sqlalchemy as sa
import yaml
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("repositories", sa.Column("is_public", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("threads", sa.Column("issue_type", sa.Text()))
    op.add_column("comments", sa.Column("is_hidden", sa.Boolean()))
    connection, found = op.get_bind(), sa.MetaData()
    found.reflect(connection, only=["settings_files", "corrections", "diagnoses", "citations", "threads", "comments"])
    files = connection.execute(found.tables["settings_files"].select())
    replies = {file.repository_id: _keys_of_stock_replies(file.last_good) for file in files}
    _name_rejected_replies(connection, found.tables["corrections"], replies)
    _complete_diagnoses(connection, found, replies)


def _keys_of_stock_replies(settings: str | None) -> list[str]:
    return [f"stock-reply:{name}" for name in (yaml.safe_load(settings or "") or {}).get("replies") or ()]


def _name_rejected_replies(connection: sa.Connection, corrections: sa.Table, replies: dict[int, list[str]]) -> None:
    """A `wrong` with no subject ruled out every stock reply, whoever said it."""
    for row in connection.execute(corrections.select().filter_by(kind="wrong", subject="")).all():
        for key in replies.get(row.repository_id, ()):
            connection.execute(corrections.insert().values(row._asdict() | {"subject": key, "by_maintainer": True}))


def _complete_diagnoses(connection: sa.Connection, found: sa.MetaData, replies: dict[int, list[str]]) -> None:
    diagnoses = found.tables["diagnoses"]
    for row in connection.execute(diagnoses.select()).all():
        if not row.evidence or "horizon" in row.evidence:
            continue
        key = {"repository_id": row.repository_id, "number": row.number, "comment_id": row.comment_id}
        # No history has this commit, so the next look moves the horizon and takes nothing for news.
        evidence: dict[str, Any] = {"horizon": {"tip": "0" * 40}}
        if row.verdict == "advice":
            evidence["keys"] = replies.get(row.repository_id, [])
        digest = row.question_digest or _hash_of_requested(connection, found, row)
        update = diagnoses.update().filter_by(**key)
        connection.execute(update.values(evidence=evidence | row.evidence, question_digest=digest))


def _hash_of_requested(connection: sa.Connection, found: sa.MetaData, row: sa.Row[Any]) -> str:
    """`/fixtrail diagnose` was about the traceback in its own comment, or else about the issue."""
    place = {"repository_id": row.repository_id, "number": row.number}
    thread = connection.execute(found.tables["threads"].select().filter_by(**place)).first()
    comment = connection.execute(found.tables["comments"].select().filter_by(**place, id=row.comment_id)).first()
    if thread is None or comment is None:
        return ""
    said = "\n".join(line for line in comment.body.split("\n") if not line.lstrip().lower().startswith("/fixtrail"))
    body, comment_id, author = (
        (said, comment.id, comment.login) if "Traceback" in said else (thread.body, None, thread.login)
    )
    fields = f"title={thread.title!r}, body={body!r}, number={row.number}, comment_id={comment_id}"
    return hashlib.sha256(f"Question({fields}, additions=(), author={author!r})".encode()).hexdigest()
