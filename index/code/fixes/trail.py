"""Follow one commit's change through history: backported, reverted, landed again or rewritten."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import Literal

from index.code.facts import Answer
from index.code.fixes import messages
from index.code.fixes.change import Change
from index.code.fixes.marks import Reading
from index.code.git.commits import Commit
from index.code.git.history import History

_SOME_PROGRESS = 0.3
_MERGED_COMMITS = 50

Reason = Literal[
    "ancestor", "trailer", "number", "patch", "lines", "wheel-has", "wheel-matches",
    "absent", "reverted", "undone", "wheel-lacks",
    "removed", "partial", "altered", "reworked", "already", "wheel-unclear",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Presence:
    answer: Answer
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
    """Walks a line of commits, oldest first. Each one brings the change, takes it away, or leaves things be.

    So a fix whose lines were rewritten later is still there, and one whose old lines came back is not.
    """

    def __init__(self, history: History, change: Change, pull: int | None) -> None:
        commit = change.commit
        self.commit = replace(commit, pull=pull)
        """With the number of its pull request, which a rebased commit does not know itself."""
        self.change = change
        self._history = history
        self._landing = history.landing(commit.sha)
        self._turns: list[tuple[int, Presence]] = [(-1, _ABSENT)]
        """The trunk positions at which the finding changed, as far as the trunk has been walked."""
        # A change that is only on another branch may have a twin anywhere on the trunk since that forked.
        self._next_position = history.reach(commit.sha) + 1 if self._landing is None else self._landing
        self._off_trunk: dict[str, Presence] = {}

    def checked_at(self, sha: str) -> Presence:
        """As `at`, but code that history never brought the change to may read like it all the same.

        It may be older than the bug, as where the change is itself a revert, or have the same fix from elsewhere.
        """
        finding = self.at(sha)
        if finding == _ABSENT and (reading := self.change.read(sha)).is_after and reading.new_lines:
            return Presence("unknown", "already")
        return finding

    def at(self, sha: str) -> Presence:
        position = self._history.position(sha)
        if position is not None:
            return self._at_position(position)
        if sha not in self._off_trunk:
            fork, commits = self._history.branch(sha)
            finding = self._at_position(fork)
            for commit in commits:
                if commit.sha not in self._off_trunk:
                    self._off_trunk[commit.sha] = self._step(finding, commit)
                finding = self._off_trunk[commit.sha]
        return self._off_trunk[sha]

    def _at_position(self, position: int) -> Presence:
        trunk = self._history.trunk
        is_past_landing = self._landing is not None and position >= self._landing
        if is_past_landing and self.change.read(trunk[position].sha).is_after:
            return _ANCESTOR  # Whatever happened in between, which then need not be read.
        while self._next_position <= position:
            finding = self._step(self._turns[-1][1], trunk[self._next_position])
            if finding != self._turns[-1][1]:
                self._turns.append((self._next_position, finding))
            self._next_position += 1
        return self._turns[bisect_right(self._turns, position, key=lambda turn: turn[0]) - 1][1]

    def _step(self, before: Presence, commit: Commit) -> Presence:
        if commit.sha == self.commit.sha:
            return _ANCESTOR
        if len(commit.parents) > 1 and self._merges_the_change(commit):
            # A merge can drop what it merges, as can a revert later in the merged branch.
            is_dropped = self.change.read(commit.sha).is_before
            return Presence("lacks", "undone", commit.sha) if is_dropped else _ANCESTOR
        if commit.parent is None:
            return self._at_root(commit)
        if not self._may_matter(commit):
            return before
        earlier, reading = self.change.read(commit.parent), self.change.read(commit.sha)
        if before.answer == "contains":
            return self._taken_away(commit, earlier, reading, before) or before
        if reading.is_before and not earlier.lacks_new_lines:
            return self._last_lines_gone(commit, reading, before)
        brought = self._brought(commit, earlier, reading)
        if brought is None or brought.answer == before.answer:
            return before  # The first doubt is the one to show.
        return replace(brought, reason="reworked") if brought.answer == "unknown" and before.is_revert else brought

    def _at_root(self, commit: Commit) -> Presence:
        """A release may be cut from a history of its own, whose first commit is a snapshot of the code."""
        reading = self.change.read(commit.sha)
        if reading.is_after and reading.new_lines:
            return Presence("contains", "lines", commit.sha)
        return _ABSENT if reading.lacks_new_lines else Presence("unknown", "altered", commit.sha)

    def _last_lines_gone(self, commit: Commit, reading: Reading, before: Presence) -> Presence:
        """A fix that was rewritten in several steps has not been reverted."""
        if before.answer == "lacks":
            return before
        if before.reason == "altered":
            return _ABSENT
        if reading.has_old_lines or not self.change.may_be_replaced_by(commit):
            return Presence("lacks", "undone", commit.sha)
        return before

    def _may_matter(self, commit: Commit) -> bool:
        if not self.change.paths.isdisjoint(commit.changes):
            return True
        return messages.is_revert(commit) or self._claims_to_bring(commit) is not None

    def _merges_the_change(self, merge: Commit) -> bool:
        position = self._history.position(merge.sha)
        if position is not None:
            return position == self._landing
        had_it, has_it = (self._history.is_ancestor(self.commit.sha, sha) for sha in (merge.parents[0], merge.sha))
        return has_it and not had_it

    def _brought(self, commit: Commit, earlier: Reading, reading: Reading) -> Presence | None:
        if claim := self._claims_to_bring(commit) or self._merged_claim(commit):
            if reading.is_before:  # Either the message is wrong, or the backport is written quite differently.
                return Presence("unknown", "altered", commit.sha)
            return Presence("contains", claim, commit.sha)
        if reading.is_after and not earlier.is_after:
            return Presence("contains", "lines", commit.sha)
        if not reading.is_before and self.change.is_same_patch_as(commit):
            return Presence("contains", "patch", commit.sha)
        if self._looks_adapted(commit, earlier, reading):
            return Presence("unknown", "altered", commit.sha)
        return None

    def _claims_to_bring(self, commit: Commit) -> Reason | None:
        if messages.has_trailer_of(commit, self.commit):
            return "trailer"
        return "number" if messages.has_number_of(commit, self.commit) else None

    def _merged_claim(self, merge: Commit) -> Reason | None:
        """A backport that arrives by a merge has its trailer in the merged branch."""
        for parent in merge.parents[1:]:
            for commit in self._history.branch(parent)[1][-_MERGED_COMMITS:]:
                claim = self._claims_to_bring(commit)
                if claim and not self._history.is_ancestor(commit.sha, merge.parents[0]):
                    return claim
        return None

    def _looks_adapted(self, commit: Commit, earlier: Reading, reading: Reading) -> bool:
        brings_a_part = reading.progress - earlier.progress >= _SOME_PROGRESS
        mends_the_same_place = earlier.old > 0 and reading.old == 0
        has_the_same_title = messages.repeats_title_of(commit, self.commit)
        if brings_a_part or mends_the_same_place or has_the_same_title:
            return True
        return not reading.is_before and self.change.is_repeated_by(commit)

    def _taken_away(self, commit: Commit, earlier: Reading, reading: Reading, before: Presence) -> Presence | None:
        if reading.is_after:
            return None
        originals = [self.commit, *([self._history[before.by]] if before.by else [])]
        if any(messages.says_it_reverts(commit, original) for original in originals):
            if reading.lacks_new_lines:
                return Presence("lacks", "reverted", commit.sha)
            return Presence("unknown", "partial", commit.sha)
        return self._silently_undone(commit, earlier, reading)

    def _silently_undone(self, commit: Commit, earlier: Reading, reading: Reading) -> Presence | None:
        is_as_before = reading.is_before and not earlier.is_before
        # Where the neighbouring lines have changed since, a revert no longer leaves the code as it was before.
        is_inverted = not is_as_before and self.change.is_inverted_by(commit)
        if not (is_as_before or is_inverted or self._slides_back(earlier, reading)) or self.change.is_moved_by(commit):
            return None
        if is_as_before and reading.has_old_lines:
            return Presence("lacks", "undone", commit.sha)
        is_revert = is_as_before or (is_inverted and reading.new < earlier.new)
        if is_revert and not self.change.may_be_replaced_by(commit):
            return Presence("lacks", "undone", commit.sha)
        return Presence("unknown", "removed", commit.sha)

    def _slides_back(self, earlier: Reading, reading: Reading) -> bool:
        if self.change.has_own_line:
            return reading.has_old_lines and not earlier.has_old_lines
        return reading.old > earlier.old and reading.new < earlier.new
