"""Add the track record's tables, and enter the diagnoses that were posted or planned so far."""

from datetime import UTC
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "recorded_comments",
        sa.Column("repository_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column(
            "report_id", sa.BigInteger(), nullable=False, comment="The comment that it answers; 0 for the issue."
        ),
        sa.Column("origin", sa.Text(), nullable=False, comment="posted, shadow or replay."),
        sa.Column("position", sa.Integer(), nullable=False, comment="Rises where an edit makes another claim."),
        sa.Column("login", sa.Text(), nullable=False, comment="Whose report it answers."),
        sa.Column("claim", sa.JSON(), nullable=False),
        sa.Column("text", sa.Text(), comment="Null once something that it may quote was edited or deleted."),
        sa.Column("disliked_at", sa.DateTime(), comment="When the reporter or a maintainer gave it a thumbs-down."),
        sa.Column("reactions_read_at", sa.DateTime()),
        *_keys("recorded_comments", "number", "report_id", "origin", "position"),
    )
    op.create_table(
        "shadow_progress",
        sa.Column("repository_id", sa.Integer(), nullable=False),
        sa.Column(
            "number", sa.Integer(), nullable=False, comment="Issues up to this one have their would-be comments."
        ),
        *_keys("shadow_progress"),
    )
    _enter_diagnoses(op.get_bind())


def _keys(table: str, *columns: str) -> list[sa.Constraint]:
    name = op.f(f"fk_{table}_repository_id")
    return [
        sa.ForeignKeyConstraint(["repository_id"], ["repositories.id"], name=name, ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("repository_id", *columns, name=op.f(f"pk_{table}")),
    ]


def _enter_diagnoses(connection: sa.Connection) -> None:
    found = sa.MetaData()
    found.reflect(connection, only=["diagnoses", "citations", "outbox", "recorded_comments"])
    diagnoses, citations, outbox = (found.tables[name] for name in ("diagnoses", "citations", "outbox"))
    planned = outbox.select().where(outbox.c.purpose.in_(("diagnosis", "command-diagnosis")))
    states = {(row.repository_id, row.number, row.subject): row.state for row in connection.execute(planned)}
    for row in connection.execute(diagnoses.select().where(diagnoses.c.verdict != "none")).all():
        if (state := states.get((row.repository_id, row.number, str(row.comment_id or "")))) is None:
            continue
        place = {"repository_id": row.repository_id, "number": row.number}
        cited = connection.execute(citations.select().filter_by(**place, comment_id=row.comment_id))
        values = {
            "report_id": row.comment_id,
            "origin": "shadow" if state == "shadow" else "posted",
            "position": 0,
            "login": row.login,
            "claim": _claim(row, sorted(each.cited for each in cited)),
            "text": row.comment,
        }
        connection.execute(found.tables["recorded_comments"].insert().values(place | values))


def _claim(row: sa.Row[Any], cited: list[int]) -> dict[str, object]:
    """Schema 0001 kept no findings, and had only two checks."""
    only_check = "stock-reply" if row.verdict == "advice" else "earlier-report"
    headline = (row.evidence.get("findings") or [{"check": only_check}])[0]
    return {
        "made_at": row.created_at.replace(tzinfo=UTC).isoformat(),
        "check": headline["check"],
        "verdict": row.verdict,
        "keys": row.evidence.get("keys") or [f"#{number}" for number in cited],
        "cited": cited,
        "pulls": [row.fix_pull] if row.fix_pull else [],
        "release": row.first_release,
        "subject": headline.get("subject"),
    }
