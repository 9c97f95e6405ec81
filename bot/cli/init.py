"""`init`: writes the workflows that run the GitHub Action, and a settings file to start from."""

import json
import re
import zlib
from contextlib import closing, suppress
from functools import partial
from importlib import resources
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer

from bot.cli.files import write_file
from bot.cli.output import console
from signatures import FixtrailError

WORKFLOW_PATH = ".github/workflows/fixtrail.yml"
SCHEDULE_PATH = ".github/workflows/fixtrail-schedule.yml"
_UNKNOWN_SOURCE = "OWNER/fixtrail@COMMIT"
_SOURCE = re.compile(r"([\w-]+/[\w.-]+)(?:/deploy/action)?@([\w./-]+)", re.ASCII)
_PINNED = re.compile(r"""uses: ["']?([\w-]+/[\w.-]+/deploy/action@[\w./-]+)""", re.ASCII)
_INSTALLED_FROM = re.compile(r"github\.com/([\w-]+/[\w.-]+?)(?:\.git)?/?$", re.ASCII)
_MODES = {
    "shadow": "It is in shadow mode: it posts nothing, and each run's summary shows what it would have said."
    f" To go live, set `mode: live` in {WORKFLOW_PATH}.",
    "live": "It is live: it will comment on new issues.",
}


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="A checkout of your repository.")] = Path(),
    mode: Annotated[
        Literal["live", "shadow"] | None,
        typer.Option(help="Default: shadow, which posts nothing; with --force, as it was."),
    ] = None,
    action: Annotated[
        str | None, typer.Option(metavar="OWNER/NAME@COMMIT", help="Where fixtrail is on GitHub. Default: this copy's.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the workflows if they are there.")] = False,
) -> None:
    """Write the GitHub workflows that run fixtrail with no server, and a commented settings file."""
    from bot.render.templating import render
    from bot.settings.file import SETTINGS_PATH
    from bot.settings.workflows import mode_in_workflow

    top, branch = _top_and_default_branch(folder)
    pinned = _PINNED.search(_read(top, WORKFLOW_PATH) or "")
    source = _SOURCE.fullmatch(action or _own_source() or (pinned[1] if pinned else _UNKNOWN_SOURCE))
    if source is None:
        raise FixtrailError(f"--action {action!r}: write it as OWNER/NAME@COMMIT")
    workflow, settings = top / WORKFLOW_PATH, top / SETTINGS_PATH
    if workflow.exists() and not force:
        raise FixtrailError(f"{workflow} exists already; --force replaces it")
    try:
        workflow.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FixtrailError(f"cannot create {workflow.parent}: {error.strerror}") from None
    mode = mode or mode_in_workflow(_read(top, WORKFLOW_PATH) or "") or "shadow"
    # GitHub drops most scheduled runs on the hour.
    minute = 5 + zlib.crc32(top.name.encode(errors="replace")) % 50
    values = {"branch": branch, "minute": minute, "mode": mode, "source": source[1], "ref": source[2]}
    for path, template in ((WORKFLOW_PATH, "workflow"), (SCHEDULE_PATH, "schedule")):
        write_file(top / path, render(f"cli/templates/{template}.yml.j2", **values) + "\n", "init")
        console.print(f"Wrote {path}.")
    if not settings.exists():
        write_file(settings, resources.files(__package__).joinpath("templates/settings.yml").read_text("utf-8"), "init")
        console.print(f"Wrote {SETTINGS_PATH}, with every setting commented out.")
    lines = ["", _describe_product(top), *_describe_stale_bots(top), "", _describe_mode(top, mode)]
    if f"{source[1]}@{source[2]}" == _UNKNOWN_SOURCE:
        lines.append(
            f"In {WORKFLOW_PATH}, replace OWNER and COMMIT with the GitHub account that has fixtrail's repository and"
            " one of its commits. `fixtrail init --force --action OWNER/fixtrail@COMMIT` does that too."
        )
    lines.append(f"Push the files to {branch}. It reads the repository's history then, and comments on no old issue.")
    console.print("\n".join(lines), soft_wrap=True)


def _describe_mode(top: Path, mode: str) -> str:
    from bot.settings.file import SETTINGS_PATH, parse_settings

    settings = parse_settings(_read(top, SETTINGS_PATH) or "")
    if mode == "live" and "mode" in settings.model_fields_set and settings.mode == "shadow":
        return f"It stays in shadow mode until you take `mode: shadow` out of {SETTINGS_PATH}."
    return _MODES[mode]


def _describe_product(top: Path) -> str:
    from bot.settings.file import SETTINGS_PATH, parse_settings
    from index.code.codebase import Codebase

    named = parse_settings(_read(top, SETTINGS_PATH) or "").package
    with (
        TemporaryDirectory() as cache,
        closing(Codebase(git=top, wheels=None, package=named, cache=Path(cache))) as code,
    ):
        try:
            if not code.package:
                return f"No package was found. Name it under `package` in {SETTINGS_PATH}."
            releases = code.releases()
        except FixtrailError as error:
            return f"The package could not be read here: {error}."
        latest = f"{len(releases):,} tagged, up to {releases[-1].version}" if releases else "none is tagged"
        return f"Package: {code.title}. Releases: {latest}."


def _describe_stale_bots(top: Path) -> list[str]:
    from bot.behaviours.stale.policies.detect import describe_policies

    paths = [file.relative_to(top).as_posix() for file in top.glob(".github/**/*.y*ml")]
    return describe_policies(paths, partial(_read, top))


def _read(top: Path, path: str) -> str | None:
    file = (top / path).resolve()
    return file.read_text("utf-8-sig", errors="replace") if file.is_relative_to(top) and file.is_file() else None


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
    """Return where this copy is on GitHub, if it was installed from there or runs in a clone of it."""
    from bot.diagnosis.checkout import name_on_github
    from index.git.command import Git

    with suppress(PackageNotFoundError):
        origin = json.loads(distribution("fixtrail").read_text("direct_url.json") or "{}")
        if "vcs_info" in origin and (repository := _INSTALLED_FROM.search(origin["url"])):
            return f"{repository[1]}@{origin['vcs_info']['commit_id']}"
    root = Path(__file__).parents[2]
    if not (root / ".git").exists() or not (root / "deploy/action").is_dir():
        return None
    with closing(Git(root)) as git:
        return f"{name}@{git.find_commit('HEAD')}" if (name := name_on_github(git)) else None
