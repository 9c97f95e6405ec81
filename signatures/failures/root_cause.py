"""Rank the failures of a report, so that the one that explains the others comes first."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from enum import Enum

from signatures.facts import Failure
from signatures.failures.sighting import FailureForm, Sighting
from signatures.failures.sites import find_sites
from signatures.fingerprint import take_fingerprint
from signatures.fingerprint.paths import Owner, place_frames
from signatures.rules import read_pattern
from signatures.text.line import Line

MAX_FAILURES = 20
# A broken build repeats itself for thousands of lines. Only the best of them are fingerprinted.
_MAX_CANDIDATES = 200

_WRAPPER = read_pattern("wrappers")
_BYSTANDER = read_pattern("bystanders")


class _Standing(Enum):
    """The order of candidates. Within one standing, the failure printed first wins."""

    TRACEBACK = "an exception with its traceback"
    CRASH = "a crash"
    INTERNAL = "never left the standard library or a framework"
    ERROR_LINE = "an error line without a traceback"
    SIGNAL = "a signal with a native stack"
    BYSTANDER = "usually harmless, or the aftermath of another failure"
    MENTION = "quoted in a sentence or the title"
    MESSAGE = "an error message without its type"
    STACK_ONLY = "a stack whose error is missing"
    LOGGED = "a line that was printed as an error"
    BYSTANDER_LINE = "a line that is usually the aftermath of another failure"
    WRAPPER = "only says that something else failed"
    BLANK = "says nothing about the cause"
    SURVIVED = "the program went on after it"


_RANKS = {standing: rank for rank, standing in enumerate(_Standing)}
_Candidate = tuple[_Standing, Sighting, Failure]


def rank_failures(
    sightings: list[Sighting], lines: Sequence[Line], package: str | None, known: Collection[str]
) -> list[Failure]:
    """Each distinct failure, the root cause first."""
    _set_relays_aside(sightings)
    best = sorted(sightings, key=lambda sighting: _order(_standing(sighting), sighting))[:_MAX_CANDIDATES]
    candidates = [_judge(sighting, lines, package, known) for sighting in best]
    candidates.sort(key=lambda candidate: _order(candidate[0], candidate[1]))
    failures: list[Failure] = []
    for standing, sighting, failure in candidates:
        is_last_resort = standing == _Standing.BLANK or sighting.evidence == FailureForm.LOGGED
        if is_last_resort and not all(earlier.is_wrapper for earlier in failures):
            continue
        _add_or_merge(failures, failure)
    return failures[:MAX_FAILURES]


def is_conclusive(sighting: Sighting) -> bool:
    """Whether it outranks any error that has neither a type nor a stack, so that those need not be read."""
    return _RANKS[_standing(sighting)] <= _RANKS[_Standing.MENTION] and sighting.evidence != FailureForm.SIGNAL


def is_wrapper(sighting: Sighting) -> bool:
    return bool(_WRAPPER.match(_summary(sighting)))


def _set_relays_aside(sightings: list[Sighting]) -> None:
    """A parent process may print a worker's exception before the worker does."""
    traced = [(each, _summary(each).partition("\n")[0]) for each in sightings if each.frames and each.type]
    origins = {error for sighting, error in traced if not sighting.frames[-1].passes_on}
    for sighting, error in traced:
        if sighting.frames[-1].passes_on and error in origins:
            sighting.aside = "raised again, away from where it arose"


def _summary(sighting: Sighting) -> str:
    name = _short_name(sighting.type)
    return f"{name}: {sighting.message}" if name else sighting.message


def _order(standing: _Standing, sighting: Sighting) -> tuple[int, FailureForm, int]:
    return _RANKS[standing], sighting.evidence, sighting.first


def _standing(sighting: Sighting) -> _Standing:
    if sighting.survived:
        return _Standing.SURVIVED
    if is_wrapper(sighting):
        return _Standing.WRAPPER
    if not sighting.frames and (sighting.evidence == FailureForm.SIGNAL or not sighting.message):
        return _Standing.BLANK
    if sighting.aside or _BYSTANDER.match(_summary(sighting)):
        return _Standing.BYSTANDER if sighting.frames else _Standing.BYSTANDER_LINE
    return _Standing[sighting.evidence.name]


def _judge(sighting: Sighting, lines: Sequence[Line], package: str | None, known: Collection[str]) -> _Candidate:
    placed = place_frames(sighting.frames, package, known)
    fingerprint = take_fingerprint(sighting.type, sighting.message, placed)
    standing = _standing(sighting)
    if not fingerprint.stack and standing in (_Standing.SIGNAL, _Standing.STACK_ONLY):
        standing = _Standing.BLANK
    is_internal = not fingerprint.stack and all(owner != Owner.USER for _, owner in placed)
    if standing == _Standing.TRACEBACK and sighting.has_python_frames and is_internal:
        standing = _Standing.INTERNAL
    failure = Failure(
        type=sighting.type,
        message=sighting.message,
        frames=tuple(frame for frame, _ in placed),
        fingerprint=fingerprint,
        is_wrapper=standing == _Standing.BLANK or is_wrapper(sighting),
        standing=sighting.survived or sighting.aside or standing.value,
        is_survived=standing == _Standing.SURVIVED,
        sites=find_sites(sighting, lines),
    )
    return standing, sighting, failure


def _add_or_merge(failures: list[Failure], failure: Failure) -> None:
    """Append the failure unless it repeats an earlier one. A repeat with more frames replaces the earlier one."""
    for index, earlier in enumerate(failures[:MAX_FAILURES]):
        is_fuller = len(failure.frames) > len(earlier.frames) and not failure.is_wrapper
        if is_fuller and _is_excerpt(earlier, of=failure):
            failures[index] = replace(failure, sites=failure.sites or earlier.sites)
            return
        if failure.fingerprint.digest == earlier.fingerprint.digest or _is_excerpt(failure, of=earlier):
            failures[index] = replace(earlier, sites=earlier.sites or failure.sites)
            return
    failures.append(failure)


def _is_excerpt(part: Failure, of: Failure) -> bool:
    """Whether `part` is the other failure's end, its error line, or a quotation of that."""
    if part.type and _short_name(part.type) != _short_name(of.type):
        return False
    ours, theirs = part.fingerprint.message, of.fingerprint.message
    if part.frames and (part.type or len(part.frames) > 1):
        return ours == theirs and _places(of)[-len(part.frames) :] == _places(part)
    # A title goes on after the error that it quotes.
    return bool(ours and theirs) and (ours in theirs or (bool(part.type) and ours.startswith(theirs)))


def _places(failure: Failure) -> list[tuple[str, int | None]]:
    return [(frame.file, frame.line) for frame in failure.frames]


def _short_name(error_type: str | None) -> str:
    return (error_type or "").rpartition(".")[2]
