"""What a report gives the search to look for."""

import re
from dataclasses import dataclass

from index.code.codebase import Codebase
from index.code.facts import Build
from index.crash.setups import MentionedNames, setup_of
from index.ranking.commit_terms import phrases, plain_name, subject_words, with_families
from index.search.generic import names_in
from index.search.keywords import keywords
from signatures.facts import Failure, Frame, Report

_MAX_SITES = 12
_ERROR_CHARACTERS = 400
# Each step away from the crash leaves a frame this much of its weight.
_FRAME_DECAY = 0.7
_TAG = re.compile(r"^\s*\[[\w ]{1,20}\]:?")
_FILE_NAME = re.compile(r"(?<![\w.-])(?:[\w-]{1,80}\.[a-z]{1,5}|Dockerfile)\b")
_VERSION = re.compile(r"(?<![\w.])v?(\d+(?:\.\w+)+)")
_OPTION = re.compile(r"(?<![\w/.-])(?:--)?([a-z]+(?:-[a-z]+)+)")


@dataclass(frozen=True, slots=True)
class Site:
    """A frame in the repository's own code."""

    path: str
    function: str | None
    line: str | None
    weight: float


@dataclass(frozen=True, slots=True)
class Clues:
    title_words: frozenset[str]
    title_pairs: frozenset[str]
    error_words: frozenset[str]
    setup_words: frozenset[str]
    """Of the model and its quantisation."""
    all_words: frozenset[str]
    """Of all the above, the reporter's own words and the files in the traceback."""
    setup: MentionedNames
    message_names: frozenset[str]
    """The identifiers in the error alone."""
    names: frozenset[str]
    """The identifiers in the title, the error, the reporter's own words and the crashing line."""
    error_phrases: frozenset[str]
    file_names: frozenset[str]
    """Those that the reporter mentions."""
    sites: tuple[Site, ...]
    """Innermost first."""


def gather(report: Report, summary: str, prose: str, build: Build, codebase: Codebase) -> Clues:
    failure = report.failure if report.failure and not report.failure.is_wrapper else None
    # Otherwise the commit that only sets the version number would be the first suspect.
    versions = {build.stated, *build.releases, *report.environment.last_good.values()}
    title, summary = (
        _VERSION.sub(lambda found: "" if found[1] in versions else found[0], text)
        for text in (_TAG.sub("", report.title), summary)
    )
    error = failure.message[:_ERROR_CHARACTERS] if failure else ""
    sites = _sites(report.failure, build, codebase) if report.failure else ()
    model = (report.environment.model or "").rstrip("/").rpartition("/")[2]
    setup = f"{model} {report.environment.quantization or ''}"
    places = " ".join(f"{site.path} {site.function or ''}" for site in sites)
    crash_line = sites[0].line or "" if sites else ""
    return Clues(
        title_words=frozenset(keywords(title)),
        error_words=frozenset(keywords(error)),
        setup_words=frozenset(subject_words(setup)),
        setup=setup_of(report),
        message_names=_identifiers(error),
        all_words=frozenset(with_families(keywords("\n".join((title, error, setup, summary, places))))),
        names=_identifiers("\n".join((title, error, summary, prose, crash_line))),
        error_phrases=frozenset(phrases(error)),
        title_pairs=frozenset(subject_words(title) - set(keywords(title))),
        file_names=frozenset(_FILE_NAME.findall(f"{summary}\n{prose}")),
        sites=sites,
    )


def _identifiers(text: str) -> frozenset[str]:
    """The identifiers in a text, with an option such as `--max-length` as `max_length`."""
    options = (option.replace("-", "_") for option in _OPTION.findall(text))
    parts = (part for name in (*names_in(f" {text}"), *options) for part in name.split("."))
    return frozenset(map(plain_name, parts))


def _sites(failure: Failure, build: Build, codebase: Codebase) -> tuple[Site, ...]:
    sites: dict[tuple[str, int | None], Site] = {}
    paths: dict[str, str | None] = {}
    for frame in reversed(failure.frames):
        if (file := frame.path or frame.file) not in paths:
            paths[file] = codebase.repository_path(frame)
        path = paths[file]
        if path is None or (path, frame.line) in sites:
            continue
        line = frame.source or _line_in_build(frame, path, build, codebase)
        sites[path, frame.line] = Site(path, _bare_name(frame.function), line, _FRAME_DECAY ** len(sites))
        if len(sites) == _MAX_SITES:
            break
    return tuple(sites.values())


def _bare_name(function: str | None) -> str | None:
    """`run` for `engine::Worker<T>::run(int)`."""
    words = re.findall(r"\w+", (function or "").partition("(")[0].rpartition("::")[2].partition("<")[0])
    return words[-1] if words else None


def _line_in_build(frame: Frame, path: str, build: Build, codebase: Codebase) -> str | None:
    """The frame's line in the build's source, for native frames and loggers that print none."""
    history = codebase.history
    if history is None or frame.line is None or build.commits is None:
        return None
    sources = [history.read(sha, path) for sha in build.commits]
    lines = {source.line(frame.line) if source else "" for source in sources}
    return lines.pop() or None if len(lines) == 1 else None
