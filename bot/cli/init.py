"""`init`: writes the workflow that runs the GitHub Action, and a settings file to start from."""

import re
import zlib
from contextlib import closing, suppress
from importlib import resources
from pathlib import Path
from typing import Annotated, Literal

import typer

from bot.cli.files import write_file
from bot.cli.output import console
from signatures import FixtrailError

WORKFLOW_PATH = ".github/workflows/fixtrail.yml"
_UNKNOWN_SOURCE = "OWNER/fixtrail@COMMIT"
_SOURCE = re.compile(r"([\w-]+/[\w.-]+)(?:/deploy/action)?@([\w./-]+)", re.ASCII)


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="A checkout of your repository.")] = Path(),
    mode: Annotated[Literal["live", "shadow"], typer.Option(help="Shadow posts nothing.")] = "live",
    action: Annotated[
        str | None, typer.Option(metavar="OWNER/NAME@COMMIT", help="Where fixtrail is on GitHub. Default: this copy's.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the workflow if there is one.")] = False,
) -> None:
    """Write a GitHub workflow that runs fixtrail with no server, and a commented settings file."""
    from bot.render.templating import render
    from bot.settings.file import SETTINGS_PATH

    source = _SOURCE.fullmatch(action or _own_source() or _UNKNOWN_SOURCE)
    if source is None:
        raise FixtrailError(f"--action {action!r}: write it as OWNER/NAME@COMMIT")
    top, branch = _top_and_default_branch(folder)
    workflow, settings = top / WORKFLOW_PATH, top / SETTINGS_PATH
    if workflow.exists() and not force:
        raise FixtrailError(f"{workflow} exists already; --force replaces it")
    try:
        workflow.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FixtrailError(f"cannot create {workflow.parent}: {error.strerror}") from None
    # GitHub drops most scheduled runs on the hour.
    values = {"branch": branch, "minute": 5 + zlib.crc32(top.name.encode(errors="replace")) % 50, "mode": mode}
    write_file(
        workflow, render("cli/templates/workflow.yml.j2", source=source[1], ref=source[2], **values) + "\n", "init"
    )
    console.print(f"Wrote {WORKFLOW_PATH}.")
    if not settings.exists():
        write_file(settings, resources.files(__package__).joinpath("templates/settings.yml").read_text("utf-8"), "init")
        console.print(f"Wrote {SETTINGS_PATH}, with every setting commented out.")
    if source[0] == _UNKNOWN_SOURCE:
        console.print("In the workflow, replace OWNER and COMMIT with fixtrail's place on GitHub.", soft_wrap=True)
    console.print(
        f"Push them to {branch}. It reads the repository's history then, and comments on no old issue.", soft_wrap=True
    )


def _top_and_default_branch(folder: Path) -> tuple[Path, str]:
    from index.git.command import Git, GitError

    folder = folder.resolve()
    top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
    if top is None or not folder.is_dir():
        raise FixtrailError(f"{folder} is not in a git checkout; run this in your repository")
    with closing(Git(top)) as git:
        for ref in ("refs/remotes/origin/HEAD", "HEAD"):
            with suppress(GitError):
                return top, git.text("symbolic-ref", "--short", ref).strip().removeprefix("origin/")
    return top, "main"


def _own_source() -> str | None:
    """Known where fixtrail runs from a clone of its repository."""
    from bot.diagnosis.checkout import name_on_github
    from index.git.command import Git

    root = Path(__file__).parents[2]
    if not (root / ".git").exists() or not (root / "deploy/action").is_dir():
        return None
    with closing(Git(root)) as git:
        return f"{name}@{git.find_commit('HEAD')}" if (name := name_on_github(git)) else None
