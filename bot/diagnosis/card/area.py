"""Finds the code that a report is about, and who knows it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from posixpath import basename, dirname, splitext

from bot.checks.inquiry import Inquiry
from bot.diagnosis.card.failure import is_placed
from index.code.layout import is_auxiliary, is_installed, letters_of, longest_ending
from index.code.trees import Tree
from index.crash.site import CrashSite
from index.ranking.people import owners_of, recent_authors
from index.syntax import language_of, read_syntax

PEOPLE_SUGGESTED = 3
_FILES_ASKED = 4
_CHARACTERS_READ = 20_000
# A compiler's remark on a line, or a link to one.
_LINE_OF_FILE = re.compile(r"(?<![\w./-])([\w./-]{1,300}\.\w{1,6})(?::\d+(?::\d+)?: (?:fatal )?(?:error|warning)|#L\d)")
_PATH = re.compile(r"(?<![\w./-])(?<!python )(?<!python3 )[\w.-]{0,100}/[\w./-]{1,300}\.[a-z]{1,3}\b", re.ASCII)
# With its ending, or in the spelling of a program or a module.
_FILE_NAME = re.compile(r"(?<![\w./-])[\w/]{1,200}(?:[_.-]\w{1,100}){1,8}", re.ASCII)
_IDENTIFIER = re.compile(
    r"\b(?=\w{10})(?:[A-Za-z\d]+(?:_[A-Za-z\d]+)+|[a-z]+(?:[A-Z][a-z]+){2,}|[A-Z][A-Za-z\d]+[A-Z][a-z]\w+)\b", re.ASCII
)
_NAMES_SOUGHT = 2
_MOST_FILES_PARSED = 12
_CARRIED = re.compile(r"(?:^|/)(?:vendor|third_party|3rdparty|external)/")


@dataclass(frozen=True, slots=True)
class Area:
    path: str
    """A file or a folder."""
    why: str
    """How it was found: `crash`, `cited`, `file`, `defined` or `name`."""
    files: dict[str, float]
    """The files whose authors know it, each with its weight."""
    name: str | None = None
    """The identifier in the title that led there."""
    definition: CrashSite | None = None


def own_files(inquiry: Inquiry) -> list[str]:
    """Return the repository's files that the failure passes through, innermost first."""
    failure, codebase = inquiry.report.failure, inquiry.crashed.codebase
    if failure is None or failure.is_survived:
        return []
    site = inquiry.failed_at if inquiry.failed_at is not inquiry.site else None
    paths = [site.path if site else None, *map(codebase.repository_path, reversed(failure.frames))]
    return list(dict.fromkeys(filter(None, paths)))


def area_of(inquiry: Inquiry) -> Area | None:
    """By the crash, where its place is sure; else by a file or an identifier that the report is about.

    The words of a title and the answers in a form say what was running, which is seldom where the fault is.
    """
    if paths := own_files(inquiry)[:_FILES_ASKED]:
        place = dirname(paths[0]) if paths[0].count("/") > 1 else paths[0]
        weights = {path: 1 / rank**2 for rank, path in enumerate(paths, 1)}
        return Area(place, "crash", weights) if is_placed(inquiry) else None
    tip = inquiry.main.trees.default_branch()
    return next(_areas_named(inquiry, tip), None) if tip else None


def who_knows(inquiry: Inquiry, area: Area | None) -> tuple[list[str], list[str]]:
    """Return the area's owners, and those who have changed it of late."""
    history, tip = inquiry.main.trees.history, inquiry.main.trees.default_branch()
    if area is None or history is None or tip is None:
        return [], []
    return owners_of(tip, next(iter(area.files))), recent_authors(history, area.files, inquiry.now)[:PEOPLE_SUGGESTED]


def _areas_named(inquiry: Inquiry, tip: Tree) -> Iterator[Area]:
    """A line that the report points at, then a file in its title or its sentences, then an identifier in its title."""
    report, files = inquiry.report, tip.files()
    for file in _in_repository(_LINE_OF_FILE.findall(inquiry.question.body[:_CHARACTERS_READ]), files):
        if _CARRIED.search(file):
            return
        yield Area(file, "cited", {file: 1})
    names = [name for name in _FILE_NAME.findall(report.title) if letters_of(name) != letters_of(inquiry.main.package)]
    for name in names[:_FILES_ASKED]:
        namesakes = [path for path in files if name in path and _is_called(path, name)]
        if len(namesakes) == 1:
            yield Area(namesakes[0], "file", {namesakes[0]: 1}, name)
    written = [path for path in _PATH.findall(report.prose[:_CHARACTERS_READ]) if not is_installed(path)]
    for file in _in_repository(written, files):
        if "/" in file and _is_product(file):
            yield Area(file, "cited", {file: 1})
    # A stack that lies outside the repository says more than a name in the title.
    identifiers = [] if report.failure and report.failure.frames else _IDENTIFIER.findall(report.title)
    yield from filter(None, (_home_of(name, tip) for name in identifiers[:_NAMES_SOUGHT]))


def _in_repository(paths: list[str], files: Collection[str]) -> Iterator[str]:
    return filter(None, (longest_ending(path, files) for path in paths))


def _is_called(path: str, name: str) -> bool:
    """Without its ending, the name of an example or a test is more often that of the model which it runs."""
    spellings = (path, splitext(path)[0]) if _is_product(path) else (path,) if language_of(path) else ()
    return any(f"/{each}".endswith(f"/{name}") for each in spellings)


def _is_product(path: str) -> bool:
    return language_of(path) is not None and not is_auxiliary(path)


def _home_of(name: str, tip: Tree) -> Area | None:
    """The one place that defines an identifier, or else the only one that has it."""
    holders = tip.search(name, _is_product).paths
    defined = []
    for path in holders if len(holders) <= _MOST_FILES_PARSED else ():
        syntax = read_syntax(tip.read(path), path)
        found = syntax.definitions(name) if syntax else []
        defined += [CrashSite(tip, path, syntax.source, each.line, each) for each in found if syntax]
    if len(defined) == 1:
        return Area(defined[0].path, "defined", {defined[0].path: 1}, name, defined[0])
    # A header and its source are one place.
    is_one_place = len({basename(path).partition(".")[0] for path in holders}) == 1
    return Area(holders[0], "name", dict.fromkeys(holders, 1), name) if is_one_place else None
