"""Find every failure in a report, with a reader for each format."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from signatures.failures.error_lines import read_error_lines
from signatures.failures.faulthandler import read_fatal_errors
from signatures.failures.go import read_goroutines
from signatures.failures.ipython import read_notebook_tracebacks
from signatures.failures.macos import read_crash_reports
from signatures.failures.native import read_native_stacks
from signatures.failures.pairing import complete_python_stacks, pair_up
from signatures.failures.pytest import read_test_failures
from signatures.failures.python import read_tracebacks
from signatures.failures.relayed import read_relayed, without_aftermath
from signatures.failures.rich import read_boxed_errors, read_boxed_tracebacks
from signatures.failures.root_cause import is_conclusive
from signatures.failures.sighting import FailureForm, Sighting
from signatures.failures.survival import mark_survived
from signatures.failures.untyped import read_untyped_errors
from signatures.isolation import isolated
from signatures.text.line import Line

_TITLE_DISTANCE = 1000

Reader = Callable[[Sequence[Line]], Iterable[Sighting]]

# Each sees one writer's lines at a time, without those that the readers before it took.
STACK_READERS: tuple[Reader, ...] = (
    read_fatal_errors,
    read_notebook_tracebacks,
    read_boxed_tracebacks,
    read_boxed_errors,
    read_tracebacks,
    read_test_failures,
    read_goroutines,
    read_crash_reports,
    read_native_stacks,
)


@dataclass(frozen=True, slots=True)
class Findings:
    sightings: list[Sighting]
    stack_lines: set[int]
    error_lines: set[int]


def find_failures(lines: Sequence[Line], title: Sequence[Line], notes: list[str]) -> Findings:
    found = Findings([], set(), set())
    streams: dict[str, list[Line]] = {}
    for line in lines:
        streams.setdefault(line.stream, []).append(line)
    for reader in STACK_READERS:
        _run(reader, streams.values(), found, notes)
    _run(read_error_lines, [lines], found, notes)
    with isolated("title", notes):
        found.sightings.extend(_read_title(read_error_lines, title, lines))
    sightings = pair_up(found.sightings, lines)
    heading = " ".join(line.text for line in title)
    with isolated("mark_survived", notes):
        mark_survived(sightings, lines, heading)
    if not any(map(is_conclusive, sightings)):
        with isolated("read_untyped_errors", notes):
            taken = found.stack_lines | found.error_lines
            untyped = list(read_untyped_errors([line for line in lines if line.number not in taken]))
            untyped = without_aftermath(untyped, sightings, lines)
            mark_survived(untyped, lines, heading)
            untyped += _read_title(read_untyped_errors, title, lines)
            sightings = complete_python_stacks([*sightings, *untyped], (FailureForm.MESSAGE,))
            sightings += list(read_relayed(sightings))
    return Findings(sightings, found.stack_lines, found.error_lines)


def _run(reader: Reader, streams: Iterable[Sequence[Line]], found: Findings, notes: list[str]) -> None:
    taken = found.stack_lines | found.error_lines
    with isolated(reader.__name__, notes):
        for stream in streams:
            for sighting in reader([line for line in stream if line.number not in taken]):
                found.sightings.append(sighting)
                found.stack_lines.update(sighting.stack_lines)
                found.error_lines.update(sighting.error_lines)


def _read_title(reader: Reader, title: Sequence[Line], body: Sequence[Line]) -> Iterable[Sighting]:
    """Read errors in the title. They rank below the body's, and are placed too far from it to pair by adjacency."""
    for sighting in reader(title):
        sighting.evidence = max(sighting.evidence, FailureForm.MENTION)
        sighting.first = sighting.last = len(body) + _TITLE_DISTANCE
        yield sighting
