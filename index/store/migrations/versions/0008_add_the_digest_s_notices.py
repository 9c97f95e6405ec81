"""Add the digest's notices."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    with op.batch_alter_table("digests", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column(
                "notices",
                sa.JSON(none_as_null=True),
                nullable=True,
                comment="The holds that it warns of, until it is on GitHub.",
            )
        )

    with op.batch_alter_table("documents", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_documents_repository_id_created_at"), ["repository_id", "created_at"], unique=False
        )
