"""The code that a traceback's frames point to, whatever the reporter says."""

from dataclasses import dataclass

from index.code.dating.field import CandidateMask, Candidates
from index.code.dating.frames import Clue

_STRAY_FRAMES = 2
_FRAMES_PER_STRAY = 4
_FRAMES_TO_SEE_A_RESTART = 2


@dataclass(frozen=True, slots=True)
class Fit:
    candidates: CandidateMask
    """Empty where nothing is close enough."""
    clues: list[Clue]
    misses: int = 0
    on_disk: CandidateMask = 0
    """For a process that outlived an upgrade, the code whose text it printed."""


def find_fit(field: Candidates, clues: list[Clue], root_cause_clues: list[Clue]) -> Fit:
    exact = field.fitting(clues, field.everything)
    if outlived := _fit_across_an_upgrade(field, clues, exact):
        return outlived
    if exact:
        return Fit(exact, clues)
    closest, missed = field.closest(clues, field.everything)
    if closest and are_strays(missed, clues):
        return Fit(closest, clues, len(missed))
    # A report may show runs of several versions, and then the root cause is the one that it is about.
    if 1 < len(root_cause_clues) < len(clues) and (exact := field.fitting(root_cause_clues, field.everything)):
        return Fit(exact, root_cause_clues)
    return Fit(0, clues, len(missed))


def are_strays(missed: list[Clue], clues: list[Clue]) -> bool:
    """Whether so few frames are off that garbling, or an edit to one file, explains them."""
    few = len(missed) <= _STRAY_FRAMES or len({clue.module for clue in missed}) == 1
    return few and len(missed) * _FRAMES_PER_STRAY <= len(clues)


def _fit_across_an_upgrade(field: Candidates, clues: list[Clue], exact: CandidateMask) -> Fit | None:
    """The fit for a process that outlived an upgrade, and printed old line numbers beside new text."""
    if sum(clue.text is not None for clue in clues) < _FRAMES_TO_SEE_A_RESTART:
        return None
    on_disk = exact or field.fitting(clues, field.everything, Clue.fits_text)
    if not on_disk:
        return None
    others = field.everything & ~on_disk
    suspects = _explaining_more_calls(field, clues, others)
    if not suspects and not exact and _are_misplaced(field, clues, on_disk):
        suspects = others
    running = field.fitting(clues, suspects, Clue.fits_place)
    return Fit(running, clues, on_disk=on_disk) if running else None


def _are_misplaced(field: Candidates, clues: list[Clue], on_disk: CandidateMask) -> bool:
    """Whether two frames, or one that shows its text, stand at a line of another function."""
    misplaced = [clue for clue in clues if not field.fitting([clue], on_disk, Clue.fits_place)]
    return len(misplaced) >= 2 or any(clue.text for clue in misplaced)


def _explaining_more_calls(field: Candidates, clues: list[Clue], among: CandidateMask) -> CandidateMask:
    """The candidates in which more frames stand on a line that calls the next frame's function.

    Many honest lines do not name what they call either. So other code has to name it at two such lines, or at one
    whose printed text calls nothing at all.
    """
    among = field.fitting([clue for clue in clues if clue.names_callee], among, Clue.fits_call)
    once = enough = 0
    for clue in clues:
        if clue.callee and not clue.names_callee:
            calling = field.fitting([clue], among, Clue.fits_call)
            enough |= calling & once if clue.may_be_a_call else calling
            once |= calling
    return enough
