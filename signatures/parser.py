"""Read a report: clean its text, then find its failures, its environment and its prose."""

from collections.abc import Collection

from signatures.environment import EnvironmentReader
from signatures.environment.names import WELL_KNOWN_NAMES, PackageNames, normalize
from signatures.facts import Environment, Failure, Report
from signatures.failures import Findings, find_failures
from signatures.failures.root_cause import rank_failures
from signatures.isolation import isolated
from signatures.prose import detect_language, extract_prose, render_prose
from signatures.text import clean_lines
from signatures.text.line import MAX_LINE_LENGTH, Line

MAX_REPORT_SIZE = 5_000_000


def parse_report(body: str, title: str = "", package: str | None = None, others: Collection[str] = ()) -> Report:
    """Read the failures and the environment in a report. No content makes it raise.

    `package` is the repository's own distribution. Versions and commits that name no package are taken to be its.
    `others` are further packages whose versions a sentence may give.
    Of a body longer than five million characters, the beginning and the end are read, and a note says so.
    """
    notes: list[str] = []
    own = normalize(package) if package else None
    lines: list[Line] = []
    title_lines: list[Line] = []
    with isolated("clean_lines", notes):
        title_lines = clean_lines(title[:MAX_LINE_LENGTH])
        lines = clean_lines(_within_limit(body, notes))

    found = Findings([], set(), set())
    with isolated("find_failures", notes):
        found = find_failures(lines, title_lines, notes)
    outside_stacks = [line for line in lines if line.number not in found.stack_lines]
    reader = EnvironmentReader(outside_stacks, PackageNames(own, [*_packages_in_frames(found), *others]), notes)
    reader.read_versions(title_lines)

    failures: list[Failure] = []
    with isolated("rank_failures", notes):
        failures = rank_failures(found.sightings, lines, own, WELL_KNOWN_NAMES)
    kept: list[Line] = []
    with isolated("extract_prose", notes):
        listed = {claim.line for claim in reader.claims if claim.origin in ("dump", "listing", "installer")}
        kept = extract_prose(lines, found.stack_lines, found.error_lines, listed)
    prose = render_prose(kept)
    environment = Environment()
    with isolated("environment", notes):
        environment = reader.describe(title, prose, [frame for failure in failures for frame in failure.frames])

    return Report(
        title=title,
        failure=failures[0] if failures else None,
        failures=tuple(failures),
        environment=environment,
        prose=prose,
        language=detect_language(title, kept),
        notes=tuple(notes),
    )


def _within_limit(body: str, notes: list[str]) -> str:
    if len(body) <= MAX_REPORT_SIZE:
        return body
    notes.append(f"{len(body) - MAX_REPORT_SIZE:,} characters in the middle were not read")
    half = MAX_REPORT_SIZE // 2
    return f"{body[:half]}\n\n{body[-half:]}"


def _packages_in_frames(found: Findings) -> set[str]:
    paths = (frame.path for sighting in found.sightings for frame in sighting.frames)
    return {path.rpartition("-packages/")[2].partition("/")[0] for path in paths if "-packages/" in path}
