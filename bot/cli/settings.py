"""The `settings` command: checks a settings file before it is pushed."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.output import console
from bot.cli.workspace import open_workspace
from signatures.errors import FixtrailError


def settings(
    file: Annotated[Path, typer.Argument(help="The settings file.")] = Path(".github/fixtrail.yml"),
    use_for: Annotated[
        str | None, typer.Option(metavar="OWNER/NAME", help="Also use it when diagnosing this repository here.")
    ] = None,
) -> None:
    """Check a repository's settings file."""
    from bot.settings.file import MAX_BYTES, InvalidSettings, decode_settings, parse_settings

    try:
        with file.open("rb") as opened:
            content = opened.read(MAX_BYTES + 1)
        parse_settings(decode_settings(content))
        if use_for:
            _use(content, use_for)
    except OSError as error:
        raise FixtrailError(f"cannot read {file}: {error.strerror}") from None
    except InvalidSettings as mistakes:
        raise FixtrailError(f"{file} cannot be used:\n{mistakes}") from None
    console.print(f"{file} is valid" + (f", and in use for {use_for}." if use_for else "."), soft_wrap=True)


def _use(content: bytes, name: str) -> None:
    from bot.stored_settings import check_settings, store_settings

    with open_workspace() as workspace:
        repository = workspace.repositories.named(name)
        if repository.installation_id is not None:
            raise FixtrailError(f"the App is installed on {name}, so its settings come from its default branch")
        check_settings(content, workspace.settings)
        store_settings(workspace, repository, content)
