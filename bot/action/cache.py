"""The database as the workflow's cache holds it. Anybody who can open a pull request can read that."""

import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path

import sqlalchemy as sa

from bot.settings.operator import OperatorSettings
from bot.store.migrate import NewerDatabase
from bot.sync.members import forget_members
from bot.workspace import Workspace
from index.store.engines import DatabaseUnavailable

CACHE_FOLDER = ".git/fixtrail"
logger = logging.getLogger(__name__)


@contextmanager
def restored(operator: OperatorSettings, checkout: Path, *, may_save: bool) -> Iterator[Workspace]:
    """Open what the cache step restored in the data folder, and put it back for the step that saves it."""
    folder = checkout / CACHE_FOLDER
    if folder.is_dir():
        shutil.rmtree(operator.home, ignore_errors=True)
        shutil.move(folder, operator.home)
    try:
        with closing(_open(operator, checkout)) as workspace:
            yield workspace
    finally:
        if may_save and folder.parent.is_dir():
            shutil.move(operator.home, folder)


def _open(operator: OperatorSettings, checkout: Path) -> Workspace:
    """A cache that is damaged, or a later release's, is as good as none."""
    try:
        workspace = Workspace(operator, checkout)
        with workspace.database.read() as connection:
            if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok":
                return workspace
        workspace.close()
    except (NewerDatabase, DatabaseUnavailable, sa.exc.DatabaseError) as error:
        logger.warning("starting without the cache: %s", str(error).partition("\n")[0])
    for file in operator.home.glob("fixtrail.db*"):
        file.unlink()
    shutil.rmtree(operator.home / "cache", ignore_errors=True)
    return Workspace(operator, checkout)


def age_of(workspace: Workspace) -> timedelta:
    """Return how long ago this copy was saved, which the file's header holds in minutes."""
    with workspace.database.read() as connection:
        minute = connection.exec_driver_sql("PRAGMA user_version").scalar_one()
    return timedelta(seconds=time.time() - 60 * minute)


def prepare_for_saving(workspace: Workspace) -> None:
    """Leave out who has rights in private, and the deleted text in the database's free pages."""
    for repository in workspace.repositories.all():
        forget_members(workspace.knowledge(repository))
    with workspace.database.read() as connection:
        connection.exec_driver_sql(f"PRAGMA user_version = {int(time.time() // 60)}")
        connection.exec_driver_sql("VACUUM")
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
