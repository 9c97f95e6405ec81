"""Questions about code, and their answers. Versions carry no leading `v`."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from index.code.evidence import Evidence

ContainsAnswer = Literal["contains", "lacks", "unknown"]
Agreement = Literal["unknown", "stated-only", "traceback-only", "agrees", "contradicts", "patched"]
Stretch = tuple[str, str]
"""The first and last of a run of commits, by full hash."""


@dataclass(frozen=True, slots=True)
class Release:
    """A version that has a tag, a wheel or both."""

    version: str
    date: datetime | None = None
    commit: str | None = None
    yanked: bool = False


@dataclass(frozen=True, slots=True)
class PackagePlace:
    """Where one of a repository's packages is, if that cannot be detected."""

    folder: str | None = None
    """As `kernel/`, or empty for the repository's top."""
    tag: str | None = None
    """The name before the version in its tags: `kernel` for `kernel-v1.0`."""
    wheels: str | None = None


@dataclass(frozen=True, slots=True)
class Fix:
    """A fix as somebody named it. A build needs all of its pull requests and commits."""

    pulls: tuple[int, ...] = ()
    commits: tuple[str, ...] = ()
    merge_commits: tuple[tuple[int, str], ...] = ()
    """GitHub's merge commit for each pull request, where known: a rebase merge leaves no number in git."""
    version: str | None = None
    """The release or nightly that a thread says has the fix, such as `0.5.3` or `20240523`."""
    package: str | None = None
    """The package that `version` is of, where that is not the repository's main one.

    For a project that the repository carries inside it, the pull requests and commits are that project's too.
    """
    repository: str | None = None
    """`OWNER/NAME` of the pull requests and commits, where they are another project's."""


@dataclass(frozen=True, slots=True)
class FixStatus:
    """How far a fix has come."""

    merged: bool | None
    """None where there is no git history to ask."""
    commit: str | None = None
    first_release: str | None = None
    source: Literal["git", "wheels", "thread"] = "git"
    reverted: bool = False
    """It was merged, and the default branch has since lost it or its lines. `merged` is then False."""
    is_unreleased: bool = False
    """It is merged, and the newest known release is shown to lack it. False where it may not be the newest."""


@dataclass(frozen=True, slots=True)
class Build:
    """The code that a reporter runs, from the stated version and the traceback together."""

    stated: str | None = None
    releases: tuple[str, ...] = ()
    """Releases that it can be, oldest first. Empty for a build from between two releases."""
    commits: tuple[str, str] | None = None
    """The first and last commit of the stretch of the default branch that it can be."""
    agreement: Agreement = "unknown"
    """With `contradicts`, `releases` and `commits` follow the traceback. `patched` fits no known code."""
    folder: str | None = None
    """Where the package's frames ran from."""
    frames_matched: int = 0
    frames_checked: int = 0
    evidence: tuple[Evidence, ...] = ()
    stretches: tuple[Stretch, ...] = ()
    """Exactly the commits that it can be: `commits` may span gaps, and leaves out other branches."""
    traceback_releases: tuple[str, ...] = ()
    """The releases that fit the frames, whatever version was stated."""
    traceback_commits: Stretch | None = None
    needs_restart: bool = False
    """The process was started before the files on disk were replaced."""
    incomplete: bool = False
    """It may also be code that could not be read, so nothing follows from the rest."""

    @property
    def is_disputed(self) -> bool:
        """Whether the frames fail to fit the stated version. Then nobody may say that the reporter runs it."""
        differs = any(each.kind in ("frame-differs", "frames-differ") for each in self.evidence)
        return bool(self.stated) and (differs or self.agreement in ("contradicts", "patched"))


@dataclass(frozen=True, slots=True)
class Containment:
    """Whether one build has one fix."""

    answer: ContainsAnswer
    first_release: str | None = None
    recommended: str | None = None
    """The release to move to: not yanked, and no downgrade where a later release has the fix."""
    evidence: tuple[Evidence, ...] = ()
    latest_has_fix: bool = True
    """Whether the release that `pip install -U` would pick is shown to have it."""
