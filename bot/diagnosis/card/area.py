"""Finds the part of the repository that a report is about, and who knows it."""

import re
from dataclasses import dataclass
from posixpath import basename, dirname

from bot.checks.inquiry import Inquiry
from bot.diagnosis.card.failure import is_placed
from index.ranking.people import owners_of, recent_authors
from index.syntax import language_of

PEOPLE_SUGGESTED = 3
_FILES_ASKED = 4
_CHARACTERS_READ = 20_000
_FILE_NAME = re.compile(r"(?<![\w.-])[\w./-]{1,200}\.py\b")
# A compiler's remark on a line, or a link to one.
_LINE_OF_FILE = re.compile(r"(?<![\w./-])([\w./-]{1,300}\.\w{1,6})(?::\d+(?::\d+)?: (?:fatal )?(?:error|warning)|#L\d)")
_IDENTIFIER = re.compile(r"\b(?=\w{10})(?:[A-Za-z\d]+(?:_[A-Za-z\d]+)+|[a-z]+(?:[A-Z][a-z]+){2,})\b")
_NAMES_SOUGHT = 2
_CARRIED = re.compile(r"(?:^|/)(?:vendor|third_party|3rdparty|external)/")
_NOT_PRODUCT = re.compile(r"(?:^|/)(?:tests?|docs?|benchmarks?|\.\w+)/|(?:^|/)test[_-]")


@dataclass(frozen=True, slots=True)
class Area:
    path: str
    """A file or a folder."""
    why: str
    """How it was found: `crash`, `cited` or `name`."""
    files: dict[str, float]
    """The files whose authors know it, each with its weight."""
    name: str | None = None
    """The identifier in the title that led there."""


def own_files(inquiry: Inquiry) -> list[str]:
    """Return the repository's files that the failure passes through, innermost first."""
    failure, codebase = inquiry.report.failure, inquiry.crashed.codebase
    frames = reversed(failure.frames) if failure else ()
    site = inquiry.failed_at if inquiry.failed_at is not inquiry.site else None
    return list(dict.fromkeys(filter(None, [site.path if site else None, *map(codebase.repository_path, frames)])))


def area_of(inquiry: Inquiry) -> Area | None:
    """By the crash, where its place is sure; else by a file or an identifier that the report is about.

    The words of a title and the answers in a form say what was running, which is seldom where the fault is.
    """
    if paths := own_files(inquiry)[:_FILES_ASKED]:
        place = dirname(paths[0]) if paths[0].count("/") > 1 else paths[0]
        weights = {path: 1 / rank**2 for rank, path in enumerate(paths, 1)}
        return Area(place, "crash", weights) if is_placed(inquiry) else None
    tip, title = inquiry.main.trees.default_branch(), inquiry.report.title
    if tip is None:
        return None
    files = tip.files()
    for cited in [*_LINE_OF_FILE.findall(inquiry.question.body[:_CHARACTERS_READ]), *_FILE_NAME.findall(title)]:
        parts = cited.split("/")
        endings = ("/".join(parts[at:]) for at in range(len(parts)))
        if file := next((ending for ending in endings if ending in files), None):
            return None if _CARRIED.search(file) else Area(file, "cited", {file: 1})
    for name in _IDENTIFIER.findall(title)[:_NAMES_SOUGHT]:
        holders = tip.search(name, lambda path: bool(language_of(path)) and not _NOT_PRODUCT.search(path)).paths
        # A header and its source are one place.
        if len({basename(path).partition(".")[0] for path in holders}) == 1:
            return Area(holders[0], "name", dict.fromkeys(holders, 1), name)
    return None


def who_knows(inquiry: Inquiry, area: Area | None) -> tuple[list[str], list[str]]:
    """Return the area's owners, and those who have changed it of late."""
    history, tip = inquiry.main.trees.history, inquiry.main.trees.default_branch()
    if area is None or history is None or tip is None:
        return [], []
    return owners_of(tip, next(iter(area.files))), recent_authors(history, area.files, inquiry.now)[:PEOPLE_SUGGESTED]
