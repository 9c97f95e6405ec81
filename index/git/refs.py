"""The refs that matter: the default branch and the tags."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from index.git.command import Git, GitError

_FORMAT = "%00".join(
    f"%({field})"
    for field in ("refname", "objecttype", "objectname", "*objecttype", "*objectname", "creatordate:unix", "symref")
)
_REMOTES = ("upstream", "origin")
_USUAL_BRANCHES = ("main", "master")


@dataclass(frozen=True, slots=True)
class Tag:
    name: str
    commit: str
    date: datetime


@dataclass(frozen=True, slots=True)
class Refs:
    tip: str | None = None
    """The default branch's newest commit. None in an empty repository."""
    tags: tuple[Tag, ...] = ()
    shallow: frozenset[str] = frozenset()


def read_refs(git: Git) -> Refs:
    branches: dict[str, str] = {}
    aliases: dict[str, str] = {}
    tags = []
    listing = git.text("for-each-ref", f"--format={_FORMAT}", "refs/heads", "refs/remotes", "refs/tags")
    for line in filter(None, listing.split("\n")):
        name, kind, sha, peeled_kind, peeled, seconds, alias = line.split("\0")
        if not name.startswith("refs/tags/"):
            branches[name], aliases[name] = sha, alias
            continue
        commit = git.find_commit(sha) if peeled_kind == "tag" else peeled or sha
        if commit and (peeled_kind or kind) in ("commit", "tag"):
            tags.append(Tag(name.removeprefix("refs/tags/"), commit, datetime.fromtimestamp(int(seconds or 0), UTC)))
    return Refs(_default_tip(git, branches, aliases), tuple(tags), git.shallow_commits())


def _default_tip(git: Git, branches: dict[str, str], aliases: dict[str, str]) -> str | None:
    """A mirror's HEAD is the default branch; a checkout's is whatever its owner is working on."""
    head = git.find_commit("HEAD")
    if head and git.is_bare:
        return head
    for remote in _REMOTES:
        prefix = f"refs/remotes/{remote}/"
        for name in (aliases.get(f"{prefix}HEAD", "").removeprefix(prefix), *_USUAL_BRANCHES):
            if fetched := branches.get(prefix + name):
                return _further_ahead(git, fetched, branches.get(f"refs/heads/{name}"))
    usual = (branches.get(f"refs/heads/{name}") for name in _USUAL_BRANCHES)
    return next(filter(None, usual), head)


def _further_ahead(git: Git, fetched: str, local: str | None) -> str:
    if local and local != fetched:
        with suppress(GitError):  # git says "no" by failing.
            git.run("merge-base", "--is-ancestor", fetched, local)
            return local
    return fetched
