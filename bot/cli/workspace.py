"""What the commands on a repository's history share."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from bot.workspace import Workspace

RepositoryName = Annotated[str, typer.Argument(metavar="OWNER/NAME", help="The repository.")]


def open_workspace() -> "Workspace":
    """The database and its libraries load here, so that commands without them start quickly."""
    from bot.settings.operator import OperatorSettings
    from bot.workspace import Workspace

    return Workspace(OperatorSettings())
