"""Rank the failures of a report, so that the one that explains the others comes first."""

from collections.abc import Collection
from enum import Enum

from signatures.facts import Failure
from signatures.failures.sighting import Evidence, Sighting
from signatures.fingerprint import take_fingerprint
from signatures.fingerprint.paths import place_frames
from signatures.rules import read_pattern

MAX_FAILURES = 20

_WRAPPER = read_pattern("wrappers")
_BYSTANDER = read_pattern("bystanders")


class _Standing(Enum):
    """The order of candidates. Within one standing, the failure printed first wins."""

    TRACEBACK = "an exception with its traceback"
    CRASH = "a crash"
    ERROR_LINE = "an error line without a traceback"
    BYSTANDER = "usually harmless, or the aftermath of another failure"
    MENTION = "quoted in a sentence or the title"
    STACK_ONLY = "a stack whose error is missing"
    MINOR = "a line that is usually the aftermath of another failure"
    WRAPPER = "only says that something else failed"
    SIGNAL = "says nothing about the cause"


_RANKS = {standing: rank for rank, standing in enumerate(_Standing)}


def rank_failures(sightings: list[Sighting], package: str | None, installed: Collection[str]) -> list[Failure]:
    """Each distinct failure, the root cause first."""
    standings = [(_standing(sighting), sighting) for sighting in sightings]
    standings.sort(key=lambda pair: (_RANKS[pair[0]], pair[1].evidence, pair[1].first))
    failures: list[Failure] = []
    for standing, sighting in standings:
        failure = _failure(sighting, standing, package, installed)
        if not any(_repeats(failure, earlier) for earlier in failures):
            failures.append(failure)
        if len(failures) == MAX_FAILURES:
            break
    return failures


def _standing(sighting: Sighting) -> _Standing:
    name = (sighting.type or "").rpartition(".")[2]
    summary = f"{name}: {sighting.message}" if name else sighting.message
    if _WRAPPER.match(summary):
        return _Standing.WRAPPER
    if sighting.evidence == Evidence.SIGNAL or not (sighting.message or sighting.frames):
        return _Standing.SIGNAL
    if sighting.aside or _BYSTANDER.match(summary):
        return _Standing.BYSTANDER if sighting.frames else _Standing.MINOR
    return _Standing[sighting.evidence.name]


def _failure(sighting: Sighting, standing: _Standing, package: str | None, installed: Collection[str]) -> Failure:
    placed = place_frames(sighting.frames, package, installed)
    return Failure(
        type=sighting.type,
        message=sighting.message,
        frames=tuple(frame for frame, _ in placed),
        fingerprint=take_fingerprint(sighting.type, sighting.message, placed),
        is_wrapper=standing in (_Standing.WRAPPER, _Standing.SIGNAL),
        standing=sighting.aside or standing.value,
    )


def _repeats(failure: Failure, earlier: Failure) -> bool:
    """The same failure from another rank, or a quotation of it."""
    if failure.fingerprint.digest == earlier.fingerprint.digest:
        return True
    is_quotation = len(failure.frames) <= 1 and all(frame.language == "native" for frame in failure.frames)
    same_type = not failure.type or (earlier.type or "").endswith(failure.type.rpartition(".")[2])
    return is_quotation and same_type and failure.fingerprint.message in earlier.fingerprint.message
