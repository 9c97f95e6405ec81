"""Keep where a repository's further packages and its dependencies are."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for name in ("dependencies", "packages"):
        op.add_column("repositories", sa.Column(name, sa.JSON(), nullable=False, server_default="{}"))
