"""What the commands on a repository's history share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from bot.workspace import Workspace

RepositoryName = Annotated[str, typer.Argument(metavar="OWNER/NAME", help="The repository.")]


@contextmanager
def open_workspace() -> Iterator["Workspace"]:
    """The database and its libraries load here, so that commands without them start quickly."""
    from sqlalchemy.exc import DBAPIError

    from bot.settings.operator import OperatorSettings
    from bot.workspace import Workspace
    from index.store.engines import explained

    with Workspace(OperatorSettings()) as workspace, explained(workspace.database.url, "use", (DBAPIError,)):
        yield workspace
