"""Keeps a bare mirror of a repository's branches and tags. Git's config and command line never hold a token."""

import base64
import logging
import os
import re
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock

from bot.github.client import GitHubClient
from bot.github.errors import NotFound
from bot.settings.operator import OperatorSettings
from bot.workspace import Workspace
from index.git.command import GitError
from index.git.remotes import is_git_url, is_remote
from index.store.repositories import Repository
from signatures.errors import FixtrailError

TIMEOUT_SECONDS = 3600
ABANDONED_LOCK_SECONDS = 60
# Not `refs/*`: GitHub would add every pull request, which is a stranger's code and often most of the download.
_REFS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_SETTINGS = {
    "http.lowSpeedLimit": "1000",
    "http.lowSpeedTime": "120",
    "gc.autoDetach": "false",
    "core.hooksPath": os.devnull,
}
_NOT_INHERITED = re.compile(r"GIT_(DIR|WORK_TREE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|TRACE.*|CURL_VERBOSE)")
_DEFAULT_BRANCH = re.compile(r"^ref: (refs/heads/\S+)\tHEAD$", re.MULTILINE)
_WANTS_CREDENTIALS = re.compile(r"could not read Username|Authentication failed|error: 401")
_DAMAGE = re.compile(
    r"is empty|corrupt|bad object|bad config|broken|missing (?:blob|tree|commit|object)|necessary objects|inflate"
    r"|packfile|packed-refs|unable to (?:read|unpack|parse)|^not a git repository|index file"
    r"|mismatched algo|different hash"
)
logger = logging.getLogger(__name__)


class MirrorError(FixtrailError):
    """The repository's code could not be fetched."""


class _Unauthorized(MirrorError):
    pass


class _Damaged(MirrorError):
    pass


def github_git_url(settings: OperatorSettings, name: str) -> str:
    return f"{settings.github_url}/{name}.git"


def update_mirror(
    workspace: Workspace, repository: Repository, client: GitHubClient | None = None, *, any_host: bool = False
) -> bool:
    """Fetch what is new, tell the codebase, and return whether anything changed. A local folder needs no mirror.

    The client's token goes to GitHub alone. Pass `any_host` only for a URL that the operator has just typed.
    """
    url = repository.git
    if not url or not is_remote(url) or workspace.checkout:
        return False
    check_git_url(url, workspace.settings, any_host=any_host)
    if not url.startswith(f"{workspace.settings.github_url}/"):
        client = None
    codebase = workspace.knowledge(repository).codebase
    try:
        changed = _update(workspace.mirror_path(repository), url, client, any_host)
        codebase.refresh()
        codebase.releases()
    except (_Damaged, GitError) as error:
        logger.warning("the mirror of %s is damaged, and is fetched afresh: %s", repository.name, error)
        discard_mirrors(workspace, repository)
        changed = _update(workspace.mirror_path(repository), url, client, any_host)
    return changed


def discard_mirrors(workspace: Workspace, repository: Repository) -> None:
    """Mirrors are only copies. A checkout that the operator named is never touched."""
    workspace.knowledge(repository).packages.close()
    dependencies = (workspace.dependency_mirror_path(repository, name) for name in repository.dependencies)
    for folder in (workspace.mirror_path(repository), *dependencies):
        shutil.rmtree(folder, ignore_errors=True)


def update_dependencies(workspace: Workspace, repository: Repository, *, any_host: bool = False) -> None:
    """Fetch the dependencies' new commits and releases. No token is sent, so only public code can be quoted."""
    try:
        for name, url in repository.dependencies.items():
            if is_git_url(url):
                folder = workspace.dependency_mirror_path(repository, name)
                update_dependency(folder, url, workspace.settings, any_host=any_host)
    finally:
        workspace.knowledge(repository).packages.refresh_dependencies()


def check_git_url(url: str, settings: OperatorSettings, *, any_host: bool = False) -> None:
    """Reject a URL with credentials, an unknown scheme or a host that is not allowed. Call it before storing one."""
    try:
        parts = urlsplit(url if "://" in url else f"ssh://{url.replace(':', '/', 1)}")
    except ValueError:
        raise MirrorError("the git URL is malformed; it should look like https://HOST/OWNER/NAME.git") from None
    if parts.password or (parts.username and parts.scheme != "ssh"):
        raise MirrorError("the git URL holds credentials; leave them out, and use a git credential helper or SSH")
    if parts.scheme not in ("https", "http", "ssh", "git", "file"):
        raise MirrorError(f"cannot fetch {url}: use an https, ssh, git or file URL")
    is_allowed = url.startswith(f"{settings.github_url}/") or (parts.hostname and settings.allows_host(parts.hostname))
    if not (any_host or is_allowed):
        raise MirrorError(f"{url} is not on GitHub; add its host to FIXTRAIL_ALLOWED_HOSTS to have it fetched")


def update_dependency(folder: Path, url: str, settings: OperatorSettings, *, any_host: bool) -> None:
    """A first clone appears only once it is complete: half of one would show a history with no releases."""
    check_git_url(url, settings, any_host=any_host)
    target = folder if folder.exists() else folder.with_suffix(".partial")
    try:
        _update(target, url, None, any_host)
    except _Damaged:
        shutil.rmtree(target, ignore_errors=True)
        raise
    target.rename(folder)


def _update(folder: Path, url: str, client: GitHubClient | None, any_host: bool) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        raise MirrorError(f"cannot create the mirror at {folder}: {error.strerror}") from None
    with FileLock(folder / "updating"):
        return _fetch_with_fresh_token(folder, url, client, any_host)


def _fetch_with_fresh_token(folder: Path, url: str, client: GitHubClient | None, any_host: bool) -> bool:
    token = client.token() if client else None
    try:
        return _Mirror(folder, url, token, any_host).fetch()
    except _Unauthorized:
        if client is None:
            raise
    # The client replaces a token that GitHub revoked early only when a call of its own is refused.
    with suppress(NotFound):
        client.get("/rate_limit")
    return _Mirror(folder, url, client.token(), any_host).fetch()


class _Mirror:
    def __init__(self, folder: Path, url: str, token: str | None, any_host: bool) -> None:
        self._folder, self._url = folder, url
        settings = dict(_SETTINGS)
        if token or not any_host:
            settings["http.followRedirects"] = "false"
        if token:
            credentials = base64.b64encode(f"x-access-token:{token}".encode()).decode()
            settings[f"http.{url}.extraHeader"] = f"Authorization: Basic {credentials}"
            settings["credential.helper"] = ""
        self._environment = _environment_with(settings)

    def fetch(self) -> bool:
        self._remove_abandoned_locks()
        self._git("init", "--quiet", "--bare", "--template=", "--object-format=sha1")
        before = self._state()
        default_branch = _DEFAULT_BRANCH.search(self._git("ls-remote", "--symref", "--", self._url, "HEAD"))
        self._git("fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--", self._url, *_REFS)
        if default_branch:
            self._git("symbolic-ref", "HEAD", default_branch[1])
        return self._state() != before

    def _state(self) -> str:
        return self._git("for-each-ref", "--format=%(HEAD) %(refname) %(objectname)")

    def _remove_abandoned_locks(self) -> None:
        """Delete the lock files of a killed git, on which every later fetch would fail."""
        for lock in (*self._folder.glob("*.lock"), *self._folder.glob("refs/**/*.lock")):
            with suppress(FileNotFoundError):
                if lock.stat().st_mtime < time.time() - ABANDONED_LOCK_SECONDS:
                    lock.unlink()

    def _git(self, *arguments: str) -> str:
        try:
            done = subprocess.run(
                ["git", f"--git-dir={self._folder}", *arguments],
                env=self._environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
            )
        except FileNotFoundError:
            raise MirrorError("git is not installed, or is not on PATH") from None
        except subprocess.TimeoutExpired:
            raise MirrorError(f"fetching {self._url} took over {TIMEOUT_SECONDS} seconds") from None
        if done.returncode == 0:
            return done.stdout.decode(errors="replace")
        cause = " ".join(done.stderr.decode(errors="replace").replace("fatal: ", "").split())
        if _WANTS_CREDENTIALS.search(cause):
            raise _Unauthorized(f"cannot fetch {self._url}: it does not exist, or needs credentials that can read it")
        is_damaged = _DAMAGE.search(cause) and "No space left" not in cause
        raise (_Damaged if is_damaged else MirrorError)(f"cannot fetch {self._url}: {cause}")


def _environment_with(settings: dict[str, str]) -> dict[str, str]:
    """Pass git settings in the environment, which unlike arguments other users cannot read."""
    environment = {name: value for name, value in os.environ.items() if not _NOT_INHERITED.fullmatch(name)}
    inherited = int(environment.get("GIT_CONFIG_COUNT") or 0)
    for position, (key, value) in enumerate(settings.items(), inherited):
        environment |= {f"GIT_CONFIG_KEY_{position}": key, f"GIT_CONFIG_VALUE_{position}": value}
    environment["GIT_CONFIG_COUNT"] = str(inherited + len(settings))
    return environment | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
