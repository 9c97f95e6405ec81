"""Follow one part of a fix through history, as its function is moved, edited, reverted or backported."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial

from index.code.fixes import messages
from index.code.fixes.change import FixChange
from index.code.fixes.moves import Moves
from index.code.fixes.parts import Indentation, Part, Reading
from index.code.fixes.statements import TOP, Body, Place
from index.code.fixes.steps import HELD, CommitStep, PartStanding
from index.code.fixes.tokens import KEYWORDS, Spelling, tokens_of, words_in
from index.git.commits import Commit
from index.git.history import History

_MAX_EARLIER_MOVES = 8


@dataclass(frozen=True, slots=True)
class TrackedPart:
    """One part of a fix at one commit."""

    standing: PartStanding
    place: Place
    body: Body
    """The function that is there."""
    carriers: tuple[Spelling, ...] = ()
    """The statements that the standing rests on."""
    by: str | None = None
    """The commit that brought the part, took it away or put it in doubt."""
    was_undone: bool = False


class Track:
    """Walks first parents, oldest first, and reads only the commits that change the part's file."""

    def __init__(self, history: History, change: FixChange, moves: Moves, part: Part, fix: Commit) -> None:
        self.part = part
        self._history, self._change, self._moves, self._fix = history, change, moves, fix
        self._fork, self._branch = history.branch(change.parent) if change.parent else (-1, [])
        self._turns: list[tuple[int, TrackedPart]] = []
        """The positions after the fork at which the state changed, as far as the trunk has been walked."""
        self._walked = self._fork
        self._known: dict[str | None, TrackedPart] = {}

    def read(self, body: Body) -> Reading:
        return self.part.read(self.part.edit.view(body))

    def as_written(self, sha: str) -> TrackedPart | None:
        """The state of a commit that has the part just where and how the fix wrote it, which needs no walk."""
        place = self.part.edit.place
        body = self._body(sha, place)
        if body != self.part.edit.after:
            reading = self.read(body)
            if reading.form != "new" or reading.is_displaced or (not reading.new and (reading.others or not body[0])):
                return None
        return TrackedPart("present", place, body, self.part.added, self._change.sha)

    def at(self, sha: str | None) -> TrackedPart:
        pending = []
        while sha is not None and sha not in self._known and self._history.position(sha) is None:
            pending.append(self._history[sha])
            sha = pending[-1].parent
        if sha not in self._known:
            position = self._history.position(sha) if sha else None
            self._known[sha] = self._on_trunk(-1 if position is None else position)
        state = self._known[sha]
        for commit in reversed(pending):
            state = self._known[commit.sha] = self._step(state, commit)
        return state

    # Before the fix

    def _before_the_fix(self, position: int) -> TrackedPart:
        if position < 0:
            return TrackedPart("absent", self.part.edit.origin, Body())
        sha = self._history.trunk[position].sha
        place = self._origin_at_fork
        if not self.part.edit.before.statements:  # A new function belongs in its file, whatever that was called.
            place = place._replace(path=self._earlier_place(Place(place.path, TOP), position).path)
        else:
            place = self._earlier_place(place, position)
        body = self._body(sha, place)
        reading = self.read(body)
        if reading.form == "new" and (reading.new or (body.statements and not reading.others)):
            return TrackedPart("original", place, body, reading.new)
        return TrackedPart("absent", place, body, reading.old or (reading.others if self.part.removed else ()))

    @cached_property
    def _origin_at_fork(self) -> Place:
        place = self.part.edit.origin
        for commit in reversed(self._branch):
            is_there = place.path in commit.changes and self._exists(commit.sha, place)
            if is_there and not self._exists(commit.parent, place):
                place = self._moves.of_scope(commit, place, True) or place
        return place

    def _earlier_place(self, place: Place, position: int) -> Place:
        """Bisect for the commit that created the function, and go on from where that took it."""
        trunk, end = self._history.trunk, self._fork
        for _ in range(_MAX_EARLIER_MOVES):
            if self._exists(trunk[position].sha, place):
                break
            touches = [at for at in self._history.touching(place.path) if position < at <= end]
            created = bisect_left(touches, True, key=partial(self._exists_at, place))
            origin = self._moves.of_scope(trunk[touches[created]], place, True) if created < len(touches) else None
            if origin is None:
                break
            place, end = origin, touches[created] - 1
        return place

    def _exists_at(self, place: Place, position: int) -> bool:
        return self._exists(self._history.trunk[position].sha, place)

    def _exists(self, sha: str | None, place: Place) -> bool:
        return self._change.has(self._history.blob_at(sha, place.path) if sha else None, place)

    # After it, and beside it

    def _on_trunk(self, position: int) -> TrackedPart:
        if position <= self._fork:
            return self._before_the_fix(position)
        history = self._history
        if not self._turns:
            own = history.position(self._change.sha)
            self._walked = self._fork if own is None else own
            self._turns = [(self._fork, self._before_the_fix(self._fork)), *([(own, self._fixed)] if own else [])]
        while self._walked < position:
            state = self._turns[-1][1]
            touches = history.touching(state.place.path)
            following = bisect_right(touches, self._walked)
            upcoming = [*touches[following : following + 1], position]
            if (landing := history.landing(self._change.sha)) is not None and landing > self._walked:
                upcoming.append(landing)
            self._walked = min(upcoming)
            if (stepped := self._step(state, history.trunk[self._walked])) is not state:
                self._turns.append((self._walked, stepped))
        return self._turns[bisect_right(self._turns, position, key=lambda turn: turn[0]) - 1][1]

    @property
    def _fixed(self) -> TrackedPart:
        return TrackedPart("present", self.part.edit.place, self.part.edit.after, self.part.added, self._change.sha)

    def _step(self, state: TrackedPart, commit: Commit) -> TrackedPart:
        if commit.sha == self._change.sha:
            return self._fixed
        if state.standing not in HELD and self._writes_the_same_function(commit):
            return replace(self._fixed, by=commit.sha, was_undone=state.was_undone)
        if not state.body.statements and len(commit.parents) > 1 and state.standing == "absent":
            merged = self.at(commit.parents[1])  # It may have made the function, and moved it since.
            if merged.body.statements and self._body(commit.sha, merged.place) == merged.body:
                return merged
        if state.place.path not in commit.changes:
            return state
        body = self._change.body(commit.changes[state.place.path], state.place)
        if body == state.body:
            return state
        place = self._moved_to(state, commit, body)
        after = replace(state, place=place, body=body if place == state.place else self._body(commit.sha, place))
        return self._from_merged_branch(state, after, commit) or self._judged(state, after, commit)

    def _writes_the_same_function(self, commit: Commit) -> bool:
        """Whether it leaves the function just as the fix did. That outranks wherever the part was followed to."""
        place, written = self.part.edit.place, self.part.edit.after
        if not written.statements or place.path not in commit.changes:
            return False
        return self._body(commit.sha, place) == written and self._body(commit.parent, place) != written

    def _moved_to(self, state: TrackedPart, commit: Commit, body: Body) -> Place:
        """Where the part belongs after a commit that changed its function."""
        if not state.body.statements:
            return state.place
        earlier, reading = self.read(state.body), self.read(body)
        if (reading.form == "new" and reading.new) or (reading.form == "old" and reading.old):
            return state.place
        view, earlier_view = self.part.edit.view(body), self.part.edit.view(state.body)
        if self.part.edit.is_brought(earlier_view, view):
            return state.place
        staying = (view.counts & earlier_view.counts).total()
        scope = None
        if 2 * staying <= len(state.body.statements):
            scope = self._moves.of_scope(commit, state.place, False)
        lost = [one for one in state.carriers if view.counts[one] < earlier_view.counts[one]]
        if scope and (not body.statements or not lost or self.read(self._body(commit.sha, scope)).form != "other"):
            return scope
        has_lost_most = bool(lost) and 2 * len(lost) > len(state.carriers)
        is_edited_here = len(reading.others) > len(earlier.others) and self.part.kept_share(reading.others) > 0.8
        if has_lost_most and not is_edited_here and not isinstance(self.part, Indentation):
            written = dict(zip(earlier_view.body.statements, state.body.statements, strict=True))
            other = self._moves.of_statements(commit, state.place, [written[one] for one in lost])
            if other and (not body.statements or self._are_linked(body, state.place, other, commit)):
                return other
        return scope or state.place

    def _are_linked(self, body: Body, place: Place, other: Place, commit: Commit) -> bool:
        """Whether one of two functions names the other. Top-level code has no name, and is linked to any."""
        if TOP in (place.scope, other.scope):
            return True
        callees = {token for one in body.statements for token in tokens_of(one)}
        callers = {token for one in self._body(commit.sha, other).statements for token in tokens_of(one)}
        return not callees.isdisjoint(other.scope.split(".")) or place.name in callers

    def _from_merged_branch(self, state: TrackedPart, after: TrackedPart, commit: Commit) -> TrackedPart | None:
        """The part as the merged branch had it, where the merge took that branch's form of it."""
        if len(commit.parents) < 2:
            return None
        earlier, reading = self.read(state.body), self.read(after.body)
        if reading == earlier:
            return None
        counts = self.part.edit.view(after.body).counts
        for merged in map(self.at, commit.parents[1:]):
            theirs = self.read(merged.body)
            if theirs == reading and all(counts[one] for one in merged.carriers):
                if merged.standing == "absent" and state.standing in HELD:
                    return replace(after, standing="undone", carriers=merged.carriers, by=commit.sha)
                return replace(merged, place=after.place, body=after.body)
        return None

    def _judged(self, state: TrackedPart, after: TrackedPart, commit: Commit) -> TrackedPart:
        earlier_view, view = map(self.part.edit.view, (state.body, after.body))
        originals = [self._fix, *([self._history[state.by]] if state.by and state.standing in HELD else [])]
        standing, carriers = CommitStep(
            self.part,
            state.standing,
            state.carriers,
            earlier_view,
            self.part.read(earlier_view),
            view,
            self.part.read(view),
            claims_to_bring=messages.claim_to_bring(commit, self._fix) is not None,
            claims_to_revert=any(messages.says_it_reverts(commit, original) for original in originals),
            may_be_replaced_elsewhere=partial(self._may_be_replaced_elsewhere, commit, after),
        ).outcome()
        is_same = standing == state.standing or {standing, state.standing} <= HELD - {"worn"}
        by, was_undone = state.by if is_same else commit.sha, state.was_undone or standing == "undone"
        return replace(after, standing=standing, carriers=carriers, by=by, was_undone=was_undone)

    def _may_be_replaced_elsewhere(self, commit: Commit, after: TrackedPart, lost: Collection[Spelling]) -> bool:
        """Whether the commit wrote related code in a function that calls this one, or is called by it."""
        words = words_in(lost) - KEYWORDS
        for other, arrived in self._moves.arrivals(commit, after.place.path):
            fresh = [one for one in arrived if one not in self._change.old_statements]
            if other == after.place or not fresh:
                continue
            is_echo = self.part.is_echoed_by(fresh)
            if (is_echo and lost) or (
                (is_echo or words & words_in(fresh)) and self._are_linked(after.body, after.place, other, commit)
            ):
                return True
        return False

    def _body(self, sha: str | None, place: Place) -> Body:
        return self._change.body(self._history.blob_at(sha, place.path) if sha else None, place)
