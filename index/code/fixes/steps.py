"""Judge what one commit did to one part of a fix, from the function before and after it."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from index.code.fixes.alignment import similarity
from index.code.fixes.parts import Indentation, Part, Reading, View
from index.code.fixes.tokens import KEYWORDS, Spelling, tokens_of, words_in

PartStanding = Literal[
    "present",  # As the fix wrote it.
    "adapted",  # Brought in another form.
    "rewritten",  # Brought, and later changed without the old code coming back.
    "worn",  # Brought, and later cut down or put under a condition.
    "original",  # As the fix wrote it, but from before the bug.
    "absent",  # Never brought.
    "undone",  # Brought, and taken out again.
    "altered",  # Never brought, but the code was changed in a way that may do the same.
    "removed",  # Brought, and taken out for code that may or may not do the same.
]
HELD: frozenset[PartStanding] = frozenset(("present", "adapted", "rewritten", "worn", "original"))
MISSING: frozenset[PartStanding] = frozenset(("absent", "undone"))

StepOutcome = tuple[PartStanding, tuple[Spelling, ...]]
"""A standing, and the statements that it rests on."""

_CHOICES = frozenset(("if", "else", "or", "and", "try", "except"))


@dataclass(frozen=True)
class CommitStep:
    part: Part
    standing: PartStanding
    carriers: tuple[Spelling, ...]
    """The statements that the standing rested on before the commit."""
    earlier_view: View
    earlier: Reading
    view: View
    reading: Reading
    claims_to_bring: bool
    claims_to_revert: bool
    may_be_replaced_elsewhere: Callable[[Collection[Spelling]], bool]

    def outcome(self) -> StepOutcome:
        """The standing after the commit."""
        part, reading = self.part, self.reading
        if reading.form == "new" and (reading.new or isinstance(part, Indentation)):
            if reading.is_displaced:
                return ("worn" if self.standing in HELD else "altered"), reading.new
            return ("original" if self.standing == "original" else "present"), reading.new
        if reading.form == "old" and (reading.old or isinstance(part, Indentation)):
            return self._with_old_code()
        if isinstance(part, Indentation):
            return self._unchanged if self.earlier.form == "other" else ("worn" if self._is_held else "altered", ())
        return self._kept_or_lost() if self._is_held else self._brought_or_not()

    @property
    def _is_held(self) -> bool:
        return self.standing in HELD

    @property
    def _unchanged(self) -> StepOutcome:
        return self.standing, self.carriers

    @cached_property
    def _arrived(self) -> tuple[Spelling, ...]:
        """The statements that the commit wrote in the function, other than the fix's own."""
        return tuple(self.view.foreign - self.earlier_view.foreign)

    @cached_property
    def _arrived_here(self) -> tuple[Spelling, ...]:
        return tuple(one for one in self._arrived if one in self.reading.others)

    @cached_property
    def _in_place_of_guarded(self) -> tuple[Spelling, ...]:
        """What the commit wrote for the statement that an added guard protects."""
        guarded = self.part.guarded
        if guarded is None or self.view.counts[guarded] >= self.earlier_view.counts[guarded]:
            return ()
        return tuple(one for one in self._arrived if (words_in([one]) & words_in([guarded])) - KEYWORDS)

    @cached_property
    def _lost(self) -> tuple[Spelling, ...]:
        """The carriers that the commit took away."""
        gone = (self.earlier_view.counts - self.view.counts) + (Counter(self.earlier.new) - Counter(self.reading.new))
        return tuple(one for one in self.carriers if one in gone or not self.view.counts[one])

    @property
    def _kept(self) -> tuple[Spelling, ...]:
        return tuple(one for one in self.carriers if one not in self._lost)

    def _with_old_code(self) -> StepOutcome:
        """The code that the fix took out is there. Only code beside it can still do the fix's job."""
        doubt: PartStanding = "removed" if self._is_held or self.standing == "removed" else "altered"
        if self.reading.is_displaced:
            return doubt, ()
        if self._arrived and not self.claims_to_revert and (self.claims_to_bring or self._echoes):
            return doubt, self._echoes or self._arrived
        was_in_doubt = self.standing in ("altered", "removed") and self.earlier.form == "old"
        if was_in_doubt and self._kept and self._kept != self.reading.old:
            return self.standing, self._kept
        is_taken_out = self._is_held and self.standing != "original" and self.part.added
        if is_taken_out and not self.claims_to_revert and self.may_be_replaced_elsewhere(()):
            return doubt, ()
        return self._missing, self.reading.old

    @property
    def _missing(self) -> PartStanding:
        return "absent" if self.standing in ("absent", "altered", "original") else "undone"

    @cached_property
    def _echoes(self) -> tuple[Spelling, ...]:
        """The new statements that may be the fix in other words."""
        alone = tuple(one for one in self._arrived if self.part.is_echoed_by([one]))
        return alone or (self._arrived if self.part.is_echoed_by(self._arrived) and len(self._arrived) <= 4 else ())

    def _kept_or_lost(self) -> StepOutcome:
        """The part was there, and neither its new statements nor its old ones are there whole."""
        part, lost = self.part, self._lost
        if len(self.reading.old) > len(self.earlier.old) or (part.removed and self._slides_back()):
            return "removed", self._arrived
        if not lost:
            return self._unchanged
        if not self.view.body.statements and part.edit.before.statements:
            return "rewritten", ()  # The function is gone, and the bug with it.
        words = words_in(lost) - KEYWORDS or words_in(lost)
        heirs = tuple(one for one in self._arrived if words & words_in([one]))
        if part.removed and not self._kept:
            return "rewritten", self._arrived_here or heirs
        if not self.claims_to_revert and (self._heads_the_same_block or (heirs and self._are_heirs(heirs, lost))):
            return "rewritten", (*self._kept, *(self._arrived_here or heirs))
        if self._kept:
            return "worn", self._kept
        if self._in_place_of_guarded:
            return "removed", self._in_place_of_guarded
        if self.claims_to_revert or not (heirs or self._arrived_here or self.may_be_replaced_elsewhere(lost)):
            return self._missing, ()
        return "removed", self._arrived_here or heirs

    @property
    def _heads_the_same_block(self) -> bool:
        """Whether the commit put a condition of its own in the place of the one that the fix added."""
        views = self.earlier_view, self.view
        for index in self.view.anchors.keys() & self.earlier_view.anchors.keys():
            was, now = ([view.body.statements[at] for at in view.body.headers(view.anchors[index])] for view in views)
            if len(was) == len(now) and was[:1] == list(self._lost) and now[0] in self._arrived:
                return True
        return False

    def _are_heirs(self, heirs: tuple[Spelling, ...], lost: tuple[Spelling, ...]) -> bool:
        """Whether new statements say what the lost ones said, as opposed to being edits of their neighbours."""
        words = words_in(lost)
        own = words - self.part.edit.context_words or words
        departed = list(self.earlier_view.counts - self.view.counts)
        gained = words_in(heirs) - words_in(one for one in departed if one not in lost)
        if 2 * len(own & gained) > len(own):
            return True
        closest = [max(departed or lost, key=lambda old: similarity(old, heir)) for heir in heirs[:20]]
        return any(old in lost and similarity(old, heir) >= 0.7 for old, heir in zip(closest, heirs, strict=False))

    def _slides_back(self) -> bool:
        """Whether the commit wrote something more like the old statements than like the new ones."""
        arrived = self._arrived if self._lost else self._arrived_here
        if not arrived:
            return False
        old, new = self.part.likeness([*arrived, *self._kept])
        if old >= 0.5 and old > new:
            return True
        # Of a fix that only added to a statement, nothing is old but the lack of that addition.
        only_adds = words_in(self.part.removed) <= words_in(self.part.added)
        has_lost_it = new < 0.25 and not self.part.is_echoed_by(arrived)
        return only_adds and has_lost_it and self.part.kept_share(arrived) >= 0.6

    def _brought_or_not(self) -> StepOutcome:
        """The part was not there, and neither its new statements nor its old ones are there whole."""
        part, reading = self.part, self.reading
        doubt: PartStanding = "removed" if self.standing == "removed" else "altered"
        if not self.view.body.statements:
            is_deleted = not part.edit.after.statements and bool(self.earlier_view.body.statements)
            return ("present", ()) if is_deleted else self._unchanged
        has_more = len(reading.new) > len(self.earlier.new) or len(reading.old) < len(self.earlier.old)
        if not part.removed and not has_more:
            return self._added_in_other_words(doubt)
        if not has_more and not self._lost:
            return (doubt, self._echoes) if self._echoes else self._unchanged
        written = self._arrived_here or self._arrived
        if not self._arrived_here and not self._echoes:
            is_copy = part.edit.is_brought(self.earlier_view, self.view)
            if reading.form == "new" and (is_copy or not self.may_be_replaced_elsewhere(self._lost)):
                return "present", ()
            if reading.new and reading.form == "other" and not reading.others:
                return self._missing, reading.old  # Some of its statements, and nothing in place of the rest.
        old, new = part.likeness([*written, *reading.new, *reading.old])
        if self._is_adapted(written, old, new):
            return "adapted", (*written, *reading.new)
        if self.standing in MISSING and self._is_same_bug(written, old, new):
            return self.standing, (*written, *reading.old)
        return doubt, written

    def _added_in_other_words(self, doubt: PartStanding) -> StepOutcome:
        """The standing of a part that only adds statements, where the commit added others that may do the same."""
        candidates = self._arrived if self.claims_to_bring else self._echoes or self._in_place_of_guarded
        if not candidates:
            if not self.carriers or self._kept:
                return self._unchanged
            return (doubt, self._arrived_here) if self._arrived_here else (self._missing, ())
        is_whole = len(candidates) >= len(self.part.added)
        if is_whole and self._echoes and self._is_adapted(candidates, *self.part.likeness(candidates)):
            return "adapted", self._arrived_here or candidates
        return doubt, candidates

    def _is_adapted(self, written: tuple[Spelling, ...], old: float, new: float) -> bool:
        """Whether a commit brings the fix in another form.

        A commit that names the fix is believed where the old code is gone. Any other must show the new code.
        """
        if not written or self.reading.old or old >= 0.5:
            return False
        if self.claims_to_bring:
            return len(written) + len(self.reading.new) >= len(self.part.added) or new >= 0.8
        brought = _tokens(self.part.added) - _tokens(self.part.removed)
        return bool(brought) and brought <= _tokens([*written, *self.reading.new]) and new >= 0.75

    def _is_same_bug(self, written: tuple[Spelling, ...], old: float, new: float) -> bool:
        """Whether the old statements were only added to, with no choice that could steer around the bug."""
        taken = _tokens(self.part.removed) - _tokens(self.part.added)
        fresh = _tokens(written) - _tokens([*self.part.removed, *self.carriers])
        is_intact = bool(taken) and taken <= _tokens([*written, *self.reading.old]) and old >= 0.7
        return is_intact and new < 0.5 and not fresh & (_CHOICES | _tokens(self.part.added) - set("()"))


def _tokens(statements: Collection[Spelling]) -> set[str]:
    return {token for statement in statements for token in tokens_of(statement)}
