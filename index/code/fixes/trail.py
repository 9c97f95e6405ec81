"""Whether a commit has a change, from what became of each of the change's parts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from index.code.facts import ContainsAnswer
from index.code.fixes import messages
from index.code.fixes.change import FixChange
from index.code.fixes.moves import Moves
from index.code.fixes.parts import Part
from index.code.fixes.steps import HELD, MISSING
from index.code.fixes.track import Track, TrackedPart
from index.git.history import History

_LACKING_SHARE = 1 / 3
"""With fewer of its parts missing, a fix may still work: a large change holds more than the fix itself."""
_WORN_SHARE = 1 / 5
"""Later work may cut down or replace this share of the parts, as long as none has its old code back."""

Reason = Literal[
    "ancestor", "trailer", "number", "lines", "wheel-has", "wheel-matches",
    "absent", "reverted", "undone", "incomplete", "wheel-lacks",
    "removed", "partial", "altered", "reworked", "already", "too-large", "wheel-unclear",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Presence:
    answer: ContainsAnswer
    reason: Reason
    by: str | None = None
    """The commit that decided it."""

    @property
    def is_revert(self) -> bool:
        """The change was taken back, and is not known to have returned."""
        return self.reason in ("reverted", "undone", "reworked")


_ANCESTOR = Presence("contains", "ancestor")
_ABSENT = Presence("lacks", "absent")


class FixHistory:
    """A build has a change when each part is in its code, or was there and was rewritten without the bug returning."""

    def __init__(self, history: History, change: FixChange, pull: int | None) -> None:
        self.commit = replace(change.commits[-1], pull=pull)
        """With the number of its pull request, which a rebased commit does not know itself."""
        self.change = change
        self._history = history
        moves = Moves(history, change)
        self._tracks = [Track(history, change, moves, part, self.commit) for part in change.parts]
        self._fork = history.branch(change.parent)[0] if change.parent else -1
        self._known: dict[str, Presence] = {}

    def at(self, sha: str) -> Presence:
        if sha not in self._known:
            self._known[sha] = self._find(sha)
        return self._known[sha]

    def is_in(self, sha: str) -> bool:
        """Whether a commit has the fix. Cheaper than `at`, as it need not tell a lack from a doubt."""
        position = self._history.position(sha)
        if position is not None and position <= self._fork:
            return False
        return self.at(sha).answer == "contains"

    def _find(self, sha: str) -> Presence:
        is_descendant = self._history.is_ancestor(self.change.sha, sha)
        if not self._tracks:
            return _ANCESTOR if is_descendant else _ABSENT
        states: dict[Part, TrackedPart] = {}
        absent = 0
        for track in self._tracks:
            state = states[track.part] = (track.as_written(sha) if is_descendant else None) or track.at(sha)
            absent += state.standing == "absent" and not self.change.users_of(track.part)
            if absent >= max(2, _LACKING_SHARE * len(self._tracks)):
                break  # The other parts cannot change the answer.
        presence = self._weigh(self._needed(states), is_descendant)
        if presence.answer == "contains" and self.change.is_cut_short and not is_descendant:
            return Presence("unknown", "too-large")
        return presence

    def _needed(self, states: Mapping[Part, TrackedPart]) -> list[TrackedPart]:
        """The parts that a build must have.

        A new helper counts only while the fix's statements call it. A deleted function's look-alike is no doubt.
        """

        def counts(part: Part, state: TrackedPart) -> bool:
            if not part.edit.after.statements and state.standing == "altered":
                return state.place == part.edit.origin
            users = [states[user].standing for user in self.change.users_of(part) if user in states]
            return not users or "present" in users

        return [state for part, state in states.items() if counts(part, state)] or list(states.values())

    def _weigh(self, states: list[TrackedPart], is_descendant: bool) -> Presence:
        missing = [state for state in states if state.standing in MISSING]
        brought = [state for state in states if state.standing in HELD - {"original"}]
        doubtful = [state for state in states if state.standing in ("altered", "removed", "worn")]
        if missing:
            return self._with_missing(missing, brought, len(states))
        if not brought and not doubtful:
            return Presence("unknown", "already")
        was_whole = all(state.standing != "altered" for state in doubtful)
        if doubtful and not (was_whole and len(doubtful) <= _WORN_SHARE * len(states)):
            state = doubtful[0]
            if state.standing == "altered":
                return Presence("unknown", "reworked" if state.was_undone else "altered", state.by)
            return Presence("unknown", "partial" if state.standing == "worn" else "removed", state.by)
        copies = [state.by for state in brought if state.by and state.by != self.change.sha]
        if is_descendant or not copies:
            return _ANCESTOR
        return Presence(
            "contains", messages.claim_to_bring(self._history[copies[0]], self.commit) or "lines", copies[0]
        )

    def _with_missing(self, missing: list[TrackedPart], brought: list[TrackedPart], count: int) -> Presence:
        by = next((state.by for state in missing if state.standing == "undone"), None)
        if len(missing) < _LACKING_SHARE * count and (brought or by):
            return Presence("unknown", "partial", by or brought[0].by)
        if by is None:
            return Presence("lacks", "incomplete", brought[0].by) if brought else _ABSENT
        return Presence(
            "lacks", "reverted" if messages.says_it_reverts(self._history[by], self.commit) else "undone", by
        )
