"""The parts of a fix, and what some version of a function shows of each. No history is involved."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from index.code.fixes.alignment import align, common, undo_renames
from index.code.fixes.statements import Body, Place
from index.code.fixes.tokens import KEYWORDS, Spelling, pairs_in, tokens_of, words_in

Form = Literal["new", "old", "other"]

_CONDITIONS = frozenset(("if", "elif", "else", "while", "try", "except", "catch"))
_EXITS = frozenset(("return", "raise", "throw", "continue", "break", "goto"))


class View(NamedTuple):
    """Some version of an edited function, spelled with the fix's names."""

    body: Body
    anchors: dict[int, int]
    """Where each statement of the edit's context is."""
    counts: Counter[Spelling]
    foreign: Counter[Spelling]
    """The statements that the function had neither before nor after the fix."""


@dataclass(frozen=True, slots=True)
class Reading:
    """What one version of a function has where a part belongs."""

    form: Form
    new: tuple[Spelling, ...] = ()
    """Those of the part's added statements that are there."""
    old: tuple[Spelling, ...] = ()
    """Those of its removed statements that are there."""
    others: tuple[Spelling, ...] = ()
    """What else stands between the part's neighbours."""
    is_displaced: bool = False
    """The statements are there, but may not run as they did: under a condition of their own, or later."""


class Edit:
    """What a fix did to one function. The statements that it left alone are the *context*."""

    def __init__(self, origin: Place, before: Body, place: Place, after: Body) -> None:
        self.origin, self.place = origin, place
        """Where the function was before the fix and after it."""
        self.before, self.after = before, after
        self.kept = common(before.statements, after.statements)
        self.context = [after.statements[index] for _, index in self.kept]
        self.old_counts, self.new_counts = Counter(before.statements), Counter(after.statements)
        self._known = {*before.statements, *after.statements}
        self.view = lru_cache(maxsize=8)(self._view)

    def parts(self) -> Iterator["Part"]:
        """A part for each run of changed statements, and for each block that statements entered or left."""
        edges = [(-1, -1), *self.kept, (len(self.before.statements), len(self.after.statements))]
        for gap, ((old_start, new_start), (old_end, new_end)) in enumerate(pairwise(edges)):
            if old_end - old_start > 1 or new_end - new_start > 1:
                yield Part(self, gap, range(old_start + 1, old_end), range(new_start + 1, new_end))
        moved: dict[tuple[int, bool], list[int]] = {}
        for index, (old, new) in enumerate(self.kept):
            if self.before.depths[old] != self.after.depths[new]:
                were, are = self.blocks(old, is_new=False), self.blocks(new, is_new=True)
                for header in were ^ are:
                    moved.setdefault((header, header in are), []).append(index)
        yield from (Indentation(self, header, inside, indices) for (header, inside), indices in moved.items())

    def blocks(self, index: int, *, is_new: bool) -> set[int]:
        """The headers around a statement, as indices into the context."""
        indices = self._context_indices[is_new]
        return {indices[at] for at in (self.after if is_new else self.before).headers(index) if at in indices}

    def between(self, above: int | None, below: int | None, *, is_new: bool) -> Sequence[Spelling]:
        """The statements between two of the context, before or after the fix."""
        start = 0 if above is None else self.kept[above][is_new] + 1
        end = None if below is None else self.kept[below][is_new]
        return (self.after if is_new else self.before).statements[start:end]

    def is_brought(self, earlier: View, later: View) -> bool:
        """Whether a step wrote, in this function, every statement that the fix added to it."""
        added = self.new_counts.keys() - self.old_counts.keys()
        return bool(added) and all(later.counts[one] and not earlier.counts[one] for one in added)

    @cached_property
    def context_words(self) -> set[str]:
        return words_in(self.context)

    @cached_property
    def _context_indices(self) -> list[dict[int, int]]:
        return [{pair[side]: index for index, pair in enumerate(self.kept)} for side in (0, 1)]

    def _view(self, body: Body) -> View:
        if body in (self.before, self.after):
            anchors = {index: pair[body == self.after] for index, pair in enumerate(self.kept)}
            return View(body, anchors, Counter(body.statements), Counter())
        context = set(self.context)
        statements = tuple(undo_renames(body.statements, self._known, context))
        foreign = Counter(statement for statement in statements if statement not in self._known)
        anchors = align(self.context, statements, self._known - context)
        return View(Body(statements, body.depths), anchors, Counter(statements), foreign)


class Part:
    """Statements that a fix added, removed or replaced at one spot: just above statement `gap` of the context."""

    def __init__(self, edit: Edit, gap: int, removed: range, added: range) -> None:
        self.edit = edit
        self.removed = edit.before.statements[removed.start : removed.stop]
        self.added = edit.after.statements[added.start : added.stop]
        self._gap = gap
        self._starts = removed.start, added.start

    def read(self, view: View) -> Reading:
        """Count the part's statements between its nearest neighbours that this version still has."""
        edit, statements = self.edit, view.body.statements
        own = {*self.added, *self.removed}
        above = self._neighbour(range(self._gap - 1, -1, -1), view, own)
        below = self._neighbour(range(self._gap, len(edit.context)), view, own)
        start = 0 if above is None else view.anchors[above] + 1
        end = len(statements) if below is None else view.anchors[below]
        here = Counter(statements[start:end])
        was, became = (Counter(edit.between(above, below, is_new=is_new)) for is_new in (False, True))
        gained = [one for one in self.added if became[one] > was[one]]
        lost = [one for one in self.removed if was[one] > became[one]]
        others = tuple(one for one in statements[start:end] if one in view.foreign)
        if not gained and not lost:  # It moved statements past a neighbour that is gone.
            return Reading("other", others=others)
        # A statement that only one side of the fix has is known anywhere in the function.
        new = tuple(one for one in gained if here[one] > was[one] or (view.counts[one] and not edit.old_counts[one]))
        old = tuple(one for one in lost if here[one] > became[one] or (view.counts[one] and not edit.new_counts[one]))
        if len(new) == len(gained) and not old:
            is_late = bool(new) and not lost and not here[new[0]] and new[0] not in statements[:start]
            return Reading("new", new, old, others, is_late or self._is_fenced(view, new, start, is_new=True))
        if len(old) == len(lost) and not new:
            return Reading("old", new, old, others, self._is_fenced(view, old, start, is_new=False))
        return Reading("other", new, old, others)

    def likeness(self, statements: Collection[Spelling]) -> tuple[float, float]:
        """The share of the removed token pairs that these statements have, and that of the added ones."""
        found = pairs_in(statements)
        old, new = self._pairs[0] - self._pairs[1], self._pairs[1] - self._pairs[0]
        return len(old & found) / max(len(old), 1), len(new & found) / max(len(new), 1)

    def kept_share(self, statements: Collection[Spelling]) -> float:
        """The share of the token pairs common to the old and the new statements that these have."""
        kept = self._pairs[0] & self._pairs[1]
        return len(kept & pairs_in(statements)) / max(len(kept), 1)

    def is_echoed_by(self, statements: Collection[Spelling]) -> bool:
        """Whether statements use enough of the part's own words to be the same fix, written in another way."""
        return bool(self._own_words) and 2 * len(self._own_words & words_in(statements)) >= len(self._own_words)

    @cached_property
    def guarded(self) -> Spelling | None:
        """For a part that only adds, the next statement if it uses the same names. The bug may be mended there too."""
        following = self.edit.context[self._gap : self._gap + 1]
        is_related = (words_in(following) & words_in(self.added)) - KEYWORDS
        return following[0] if is_related and not self.removed else None

    @cached_property
    def _pairs(self) -> tuple[set[tuple[str, str]], set[tuple[str, str]]]:
        return pairs_in(self.removed), pairs_in(self.added)

    @cached_property
    def _own_words(self) -> set[str]:
        words = words_in([*self.added, *self.removed])
        return (words - self.edit.context_words) or words

    def _neighbour(self, indices: range, view: View, own: set[Spelling]) -> int | None:
        return next((index for index in indices if index in view.anchors and self.edit.context[index] not in own), None)

    def _is_fenced(self, view: View, found: Sequence[Spelling], start: int, *, is_new: bool) -> bool:
        """Whether statements are in another block than the fix had them in, or after an exit."""
        body, written = view.body, self.added if is_new else self.removed
        if not found or body in (self.edit.before, self.edit.after):
            return False
        at = body.statements.index(found[0], start if found[0] in body.statements[start:] else 0)
        headers = set(body.headers(at))
        wanted = self.edit.blocks(self._starts[is_new] + written.index(found[0]), is_new=is_new)
        if {index for index, anchor in view.anchors.items() if anchor in headers} != wanted & view.anchors.keys():
            return True
        anchored = set(view.anchors.values())
        strange = [one for one in range(at) if one not in anchored and body.statements[one] in view.foreign]
        for one in strange:
            first = tokens_of(body.statements[one])[0]
            if first in _EXITS and headers.issuperset(body.headers(one)):
                return True
            is_added_block = one in headers and wanted <= view.anchors.keys() and first in _CONDITIONS
            if is_added_block and not any(one in body.headers(anchor) for anchor in anchored):
                return True
        return False


class Indentation(Part):
    """Statements that a fix moved into a block, or out of it. All are indices into the context."""

    def __init__(self, edit: Edit, header: int, inside: bool, moved: list[int]) -> None:
        super().__init__(edit, moved[0], range(0), range(0))
        self._header, self._inside, self._moved = header, inside, moved

    def read(self, view: View) -> Reading:
        header = view.anchors.get(self._header)
        found = [view.anchors[index] for index in self._moved if index in view.anchors]
        fixed = {(header in set(view.body.headers(at))) == self._inside for at in found}
        if header is None or len(fixed) != 1:
            return Reading("other")
        return Reading("new" if fixed.pop() else "old")

    def is_echoed_by(self, statements: Collection[Spelling]) -> bool:
        """A change of control flow can do what indenting does."""
        return any(tokens_of(statement)[0] in {*_CONDITIONS, *_EXITS} for statement in statements)
