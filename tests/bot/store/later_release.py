"""Plays a release that has one more migration."""

import shutil

from bot.store import migrate
from bot.store.migrate import schema_of

LATER_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "later", "{head}"

def upgrade():
    with op.batch_alter_table("repositories") as table:
        table.alter_column("package", type_=sa.String(300))
    op.execute("{then}")
"""


def become_a_later_release(database, tmp_path, monkeypatch, then="SELECT 1"):
    folder = shutil.copytree(migrate.MIGRATIONS, tmp_path / "migrations")
    with database.read() as connection:
        (folder / "versions/later.py").write_text(LATER_MIGRATION.format(head=schema_of(connection), then=then))
    monkeypatch.setattr(migrate, "MIGRATIONS", folder)
