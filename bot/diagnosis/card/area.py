"""Finds the part of the repository that a report is about, and who knows it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from posixpath import basename, dirname

from bot.checks.inquiry import Inquiry
from bot.diagnosis.card.failure import is_reported_late
from bot.diagnosis.card.setup import RULES, Setup
from index.git.history import History
from index.ranking.people import owners_of, recent_authors
from index.syntax import language_of

PEOPLE_SUGGESTED = 3
_FILES_ASKED = 4
_MOST_WORDS_IN_A_NAME = 5
_CHARACTERS_READ = 20_000
_WORD = re.compile(r"[a-z]+|\d+")
# A compiler's remark on a line, or a link to one.
_LINE_OF_FILE = re.compile(r"(?<![\w./-])([\w./-]{1,300}\.\w{1,6})(?::\d+(?::\d+)?: (?:fatal )?(?:error|warning)|#L\d)")
_IDENTIFIER = re.compile(r"\b(?=\w{10})(?:[A-Za-z\d]+(?:_[A-Za-z\d]+)+|[a-z]+(?:[A-Z][a-z]+){2,})\b")
_NAMES_SOUGHT = 2
_NOT_PRODUCT = re.compile(r"(?:^|/)(?:tests?|docs?|benchmarks?|\.\w+)/|(?:^|/)test[_-]")


@dataclass(frozen=True, slots=True)
class Area:
    path: str
    """A file or a folder."""
    why: str
    """How it was found: `crash`, `cited`, `title`, `name`, `backend` or `part`."""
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


def area_of(inquiry: Inquiry, setup: Setup) -> Area | None:
    """By the crash, where its place is sure; else by a line that the report cites, its title, or its backend."""
    if not is_reported_late(inquiry) and (paths := own_files(inquiry)[:_FILES_ASKED]):
        return Area(
            dirname(paths[0]) if paths[0].count("/") > 1 else paths[0],
            "crash",
            {p: 1 / rank**2 for rank, p in enumerate(paths, 1)},
        )
    history, tip = inquiry.main.trees.history, inquiry.main.trees.default_branch()
    if history is None or tip is None or tip.commit is None:
        return None
    files, by_name = _names_in(history, tip.commit)
    for cited in _LINE_OF_FILE.findall(inquiry.question.body[:_CHARACTERS_READ]):
        if fitting := [path for path in files if f"/{cited}".endswith(f"/{path}")]:
            return _area(max(fitting, key=len), "cited", files)
    title, package = inquiry.report.title, inquiry.knowledge.package
    if path := next(_named_by(title, by_name, package), None):
        return _area(path, "title", files)
    for name in _IDENTIFIER.findall(title)[:_NAMES_SOUGHT]:
        holders = tip.search(name, lambda path: bool(language_of(path)) and not _NOT_PRODUCT.search(path)).paths
        # A header and its source are one place.
        if len({basename(path).partition(".")[0] for path in holders}) == 1:
            return Area(holders[0], "name", dict.fromkeys(holders, 1), name)
    backend = (setup.backend or "").lower()
    # Nearly everybody runs one of the usual backends, so that a report names it is no sign of where the fault is.
    if backend.isalpha() and (backend in title.lower() or not RULES.says("usual_backend", backend)):
        folders = {each for path in files for each in _folders(path) if _WORD.findall(each.lower())[-1:] == [backend]}
        if areas := [_area(folder, "backend", files) for folder in sorted(folders)]:
            return max(areas, key=lambda area: len(area.files))
    for why, text in (("title", title), ("part", setup.part or "")):
        if path := next(_folders_named_by(text, by_name, package), None):
            return _area(path, why, files)
    return None


def who_knows(inquiry: Inquiry, area: Area | None) -> tuple[list[str], list[str]]:
    """Return the area's owners, and those who have changed it of late."""
    history, tip = inquiry.main.trees.history, inquiry.main.trees.default_branch()
    if area is None or history is None or tip is None:
        return [], []
    return owners_of(tip, next(iter(area.files))), recent_authors(history, area.files, inquiry.now)[:PEOPLE_SUGGESTED]


def _area(path: str, why: str, files: tuple[str, ...]) -> Area:
    return Area(path, why, {each: 1 for each in files if each == path or each.startswith(f"{path}/")})


def _folders(path: str) -> Iterator[str]:
    while path := dirname(path):
        yield path


@lru_cache(maxsize=8)
def _names_in(history: History, sha: str) -> tuple[tuple[str, ...], dict[str, set[str]]]:
    """Return the product's files, and sources and folders by name. Of one-word names, only folders', with a slash."""
    files = tuple(path for path in history.files(sha) if not _NOT_PRODUCT.search(path))
    by_name: defaultdict[str, set[str]] = defaultdict(set)
    for path in {each for file in files if language_of(file) for each in (file, *_folders(file))}:
        if len(words := _WORD.findall(basename(path).lower().partition(".")[0])) > bool(language_of(path)):
            by_name["".join(words) + ("/" if len(words) == 1 else "")].add(path)
    return files, dict(by_name)


def _named_by(title: str, by_name: dict[str, set[str]], package: str) -> Iterator[str]:
    """Yield the paths whose names the title spells out, the longest first. A name that several places have is none."""
    words = _WORD.findall(title.lower())
    for size in range(_MOST_WORDS_IN_A_NAME, 0, -1):
        for name in ("".join(words[at : at + size]) for at in range(len(words) - size + 1)):
            paths = sorted(by_name.get(name, ()), key=lambda path: (len(path), path))
            is_one_place = paths and all(path.startswith(paths[0].rpartition(".")[0] or paths[0]) for path in paths)
            if is_one_place and name != "".join(_WORD.findall(package.lower())):
                yield paths[0]


def _folders_named_by(text: str, by_name: dict[str, set[str]], package: str) -> Iterator[str]:
    """Yield the folders that are named by one word of the text, if it is theirs alone and not any report's."""
    for word in _WORD.findall(text.lower()):
        folders = by_name.get(f"{word}/", set())
        if len(folders) == 1 and word not in package.lower() and not RULES.says("any_reports_word", word):
            yield from (folder for folder in folders if "/" in folder)
