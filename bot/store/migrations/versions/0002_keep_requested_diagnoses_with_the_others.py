"""Keep requested diagnoses with the others."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("diagnoses", sa.Column("on_request", sa.Boolean(), nullable=False, server_default=sa.false()))
    _move_requested_diagnoses(op.get_bind())
    op.drop_table("asked_diagnoses")


def _move_requested_diagnoses(connection: sa.Connection) -> None:
    found = sa.MetaData()
    asked, diagnoses, citations = (
        sa.Table(name, found, autoload_with=connection) for name in ("asked_diagnoses", "diagnoses", "citations")
    )
    for row in connection.execute(asked.select()).all():
        key = {"repository_id": row.repository_id, "number": row.number, "comment_id": row.comment_id}
        # A comment that became a command while its issue was muted has a row in both tables. The answer is the later.
        for table in (diagnoses, citations):
            connection.execute(table.delete().filter_by(**key))
        values = {"login": row.login, "verdict": row.verdict, "evidence": {"language": row.language}}
        times = {"created_at": row.created_at, "updated_at": row.created_at}
        hashes = {"question_digest": "", "sources_digest": ""}
        connection.execute(diagnoses.insert().values(**key, **values, **times, **hashes, on_request=True))
        for cited in row.cited:
            connection.execute(citations.insert().values(**key, cited=cited))
