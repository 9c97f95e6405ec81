"""A version claimed by one line, and the expressions that version readers share."""

import re
from dataclasses import dataclass
from typing import Literal

Origin = Literal["dump", "listing", "banner", "form", "installer", "image", "wheel", "prose", "command", "title"]

PYTHON = "python"
"""The name under which the interpreter's version is claimed."""
PLANNED = "the release that the issue plans"
"""The status of the version in a title such as "v0.6.0 release tracker"."""

# Not 0.03.412.930, which is the time since a program started.
_RELEASE = r"(?!\d{1,4}\.\d\d\.\d{3}\.\d{3})\d{1,4}(?:\.\d{1,9}){1,3}+"
_SUFFIXES = r"(?:[.-]?(?:a|b|rc|alpha|beta)\.?\d{1,14})?(?:[.-]?post\d{1,9})?(?:[.-]?dev\d{0,14})?"
_LOCAL = r"(?:\+[A-Za-z0-9]{1,60}+(?:[._][A-Za-z0-9]{1,60}+){0,8})?"
# Not 3.1-8B, 1.x, 0.5s or 2.4%.
VERSION = rf"(?>{_RELEASE}{_SUFFIXES}{_LOCAL})(?![A-Za-z0-9%]|\.[\dx*]|-\d{{1,3}}[Bb]\b)"
NAME = r"[A-Za-z][A-Za-z0-9._-]{0,80}"
# Seven digits, or seven letters, are more often a number or a word.
# Not the start of a UUID, such as that of an uploaded screenshot.
COMMIT = r"(?=[0-9]{0,39}[a-f])(?=[a-f]{0,39}[0-9])[0-9a-f]{7,40}(?![0-9A-Za-z]|-[0-9a-f]{4}-)"

# +g1a2b3c4.d20250309 ends in a date, which looks like a commit too.
_COMMIT_IN_VERSION = re.compile(rf"\+(?:\w{{1,20}}\.)??(?:g(?:it)?\.?([0-9a-f]{{7,40}})\b|(?!d20\d{{6}}\b)({COMMIT}))")
_COMMIT_AFTER_VERSION = re.compile(rf"\+?(?:@\[?| \(git sha: | ?\(?(?:commit|at commit):? )({COMMIT})")
_UNDOTTED_POST = re.compile(r"(?<=\d)-?post(?=\d)")
_DETACHED_POST = re.compile(r"(?<=\d)[ -][Pp]ost(?=\d)")


@dataclass(frozen=True, slots=True)
class VersionClaim:
    name: str
    """Normalised; empty where the text names no package."""
    version: str | None
    origin: Origin
    line: int
    commit: str | None = None
    status: str = "installed"
    """`installed`; `running` where a sentence stresses that; `good` where it is said to work; or why it is none."""
    is_implied: bool = False
    """The sentence names no package, and the repository's own was assumed."""

    def __post_init__(self) -> None:
        if self.version and "post" in self.version:
            object.__setattr__(self, "version", _UNDOTTED_POST.sub(".post", self.version))

    @property
    def is_build(self) -> bool:
        """Whether it is a build number, or the commit of a build banner."""
        return self.version.startswith("b") if self.version else self.origin == "banner"

    @property
    def is_installed(self) -> bool:
        return self.status in ("installed", "running")


def commit_of(version: str, following: str = "") -> str | None:
    """The commit in a version's local part, or right after the version."""
    if match := _COMMIT_IN_VERSION.search(version):
        return match[1] or match[2]
    after = _COMMIT_AFTER_VERSION.match(following)
    return after[1] if after else None


def join_post_release(text: str) -> str:
    """Rewrite `0.4.6 post5` as `0.4.6.post5`."""
    return _DETACHED_POST.sub(".post", text) if "ost" in text else text


def is_address(version: str) -> bool:
    """Whether four numbers look like an IP address."""
    return bool(re.fullmatch(r"(?:0\.0\.0|(?:127|192|172|10)\.\d+\.\d+)\.\d+", version))
