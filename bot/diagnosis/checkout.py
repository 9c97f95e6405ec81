"""Opens a checkout or a folder of wheels as a repository that has no threads."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.settings.file import SETTINGS_PATH, InvalidSettings, decode_settings, parse_settings
from bot.settings.home import cache_folder
from bot.settings.operator import OperatorSettings
from bot.settings.repository import RepositorySettings
from index.code_knowledge import CodeKnowledge
from index.git.command import Git, GitError
from index.git.remotes import is_git_url
from index.packages import Packages, mirror_of
from index.repository import UNKNOWN_NAME, Repository

_ON_GITHUB = re.compile(r"github\.com[:/]([A-Za-z0-9][\w-]*/[\w.-]+?)(?:\.git)?/?$", re.ASCII)


@contextmanager
def opened_checkout(
    git: Path | None, wheels: str | None, package: str | None, dependencies: Mapping[str, str]
) -> Iterator[tuple[CodeKnowledge, RepositorySettings]]:
    """The checkout's settings apply, except those that name a URL."""
    name, settings = _read_checkout(git) if git else (None, RepositorySettings())
    repository = Repository(
        0,
        name or UNKNOWN_NAME,
        wheels=wheels,
        package=package or settings.package,
        dependencies=dict(dependencies),
        packages={
            each: place.model_dump(exclude_none=True, exclude={"wheels"}) for each, place in settings.packages.items()
        },
    )
    operator, cache = OperatorSettings(), cache_folder()
    # Mirrors have no size limit, so they are not kept.
    with TemporaryDirectory() as mirrors:
        for dependency, url in dependencies.items():
            if is_git_url(url):
                from bot.sync.mirror import update_dependency  # It imports the server's libraries.

                update_dependency(mirror_of(dependency, Path(mirrors)), url, operator, any_host=True)
        folder = git.resolve() if git else None
        packages = Packages.of(repository, folder, cache, operator.index_url, operator.allows_host, Path(mirrors))
        with closing(packages):
            yield CodeKnowledge(repository, packages, cache), settings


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
