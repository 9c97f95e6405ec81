"""Opens a checkout or a folder of wheels as a repository that has no threads."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from bot.settings.file import SETTINGS_PATH, InvalidSettings, decode_settings, parse_settings
from bot.settings.operator import OperatorSettings
from bot.settings.repository import RepositorySettings
from bot.sync.mirror import update_dependencies
from bot.workspace import Workspace
from index.git.command import Git, GitError
from index.knowledge import Knowledge
from index.store.repositories import UNKNOWN_NAME

_ON_GITHUB = re.compile(r"github\.com[:/]([A-Za-z0-9][\w-]*/[\w.-]+?)(?:\.git)?/?$", re.ASCII)


@contextmanager
def opened_checkout(
    scratch: Path, git: Path | None, wheels: str | None, package: str | None, dependencies: Mapping[str, str]
) -> Iterator[tuple[Knowledge, RepositorySettings]]:
    """All that is written goes under `scratch`. The checkout's settings apply, except those that name a URL."""
    name, settings = _read_checkout(git) if git else (None, RepositorySettings())
    with Workspace(OperatorSettings(home=scratch, database_url=None, model="none")) as workspace:
        repository = workspace.repositories.add(
            name or UNKNOWN_NAME,
            git=str(git.resolve()) if git else None,
            wheels=wheels,
            package=package or settings.package,
            dependencies=dict(dependencies),
            packages={
                each: place.model_dump(exclude_none=True, exclude={"wheels"})
                for each, place in settings.packages.items()
            },
        )
        update_dependencies(workspace, repository, any_host=True)
        yield workspace.knowledge(repository), settings


def name_on_github(git: Git) -> str | None:
    """A fork's `upstream` comes before its `origin`."""
    for remote in ("upstream", "origin"):
        with suppress(GitError):
            if found := _ON_GITHUB.search(git.text("config", "--get", f"remote.{remote}.url").strip()):
                return found[1]
    return None


def _read_checkout(folder: Path) -> tuple[str | None, RepositorySettings]:
    """The repository's name on GitHub, for links, and its committed settings."""
    with closing(Git(folder)) as git:
        content = b""
        with suppress(GitError):
            content = git.run("cat-file", "blob", f"HEAD:{SETTINGS_PATH}")
        try:
            return name_on_github(git), parse_settings(decode_settings(content))
        except InvalidSettings as mistakes:
            raise InvalidSettings(f"{SETTINGS_PATH}, as committed in {folder}, is not valid:\n{mistakes}") from None
