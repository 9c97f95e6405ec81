"""Drop the stale guard's tables. Its steps are in the stored timelines, and their reasons in the audit trail."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.drop_table("holds")
    op.drop_table("rescues")
    with op.batch_alter_table("digests") as digests:
        digests.drop_column("notices")
