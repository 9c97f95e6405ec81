"""Follows a confident match to what could be said about it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from bot.checks.fix_check import FixCheck, check_fix
from bot.diagnosis.result import FoundFix, Verdict
from index.code.facts import Build, Fix
from index.knowledge import Knowledge
from index.search.confidence import with_named_fix
from index.search.match import Match
from index.threads.resolution import Resolution, Source
from signatures import Report

_WORTH_LINKING_AFTER_TIMEOUT = timedelta(days=365)
# Below this, two stacks reach one crash through different models or backends.
_SAME_PATH = 0.85


@dataclass(frozen=True, slots=True)
class Lead:
    verdict: Verdict
    reason: str
    basis: Match
    resolution: Resolution | None = None
    fix: FoundFix | None = None
    open_pulls: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Trail:
    """One reporter's situation, from which each match is followed."""

    knowledge: Knowledge
    report: Report
    build: Build
    number: int | None
    """The issue that they opened."""
    excluded: Collection[int]
    moment: datetime | None

    def from_issue(self, match: Match, threshold: float) -> Iterator[Lead]:
        """Nothing, unless the match is sure enough."""
        if_fixed = with_named_fix(match)
        if if_fixed.confidence < threshold:
            return
        resolution = self.knowledge.resolution(match.number, self.moment)
        if resolution is None or resolution.number in self.excluded:
            return
        match = if_fixed if resolution.fixes else match
        if match.confidence < threshold:
            return
        open_pulls: list[int] = []
        is_fixed = False
        for named in resolution.fixes:
            if set(named.fix.pulls) & set(self.excluded) or not self._came_after(named.source, match):
                continue
            check = self._check_named(named.fix, named.source, match)
            open_pulls += check.open_pulls
            is_fixed |= not check.open_pulls
            yield Lead(check.verdict, check.reason, match, resolution, check.fix)
        if not is_fixed:
            lead = self._without_fix(match, resolution, bool(open_pulls))
            yield replace(lead, open_pulls=tuple(dict.fromkeys(open_pulls)))

    def from_pull(self, match: Match) -> Lead:
        """Nobody named this as the fix, so it is worth saying only to a build that surely lacks it."""
        pull = self.knowledge.threads.get(match.number, self.moment)
        merges = ((match.number, pull.merge_commit),) if pull and pull.merge_commit else ()
        check = check_fix(self.knowledge, Fix((match.number,), merge_commits=merges), None, self.build, self.moment)
        if check.open_pulls:
            return Lead("known", "an open pull request quotes this failure", match, open_pulls=check.open_pulls)
        if check.fix and check.fix.containment and check.fix.containment.answer != "lacks":
            return Lead("none", "the running code is not known to lack this change", match)
        return Lead(check.verdict, check.reason, match, fix=check.fix)

    def _check_named(self, fix: Fix, named_by: Source, match: Match) -> FixCheck:
        check = check_fix(self.knowledge, fix, named_by, self.build, self.moment)
        differs = "other_setup" in match.signals or match.signals.get("stack", 1) < _SAME_PATH
        if check.verdict != "none" and differs and not self._touches_own_frames(fix):
            return FixCheck("none", "it came through another model or backend, and its fix is not in the shared code")
        return check

    def _touches_own_frames(self, fix: Fix) -> bool:
        frames = self.report.failure.frames if self.report.failure else ()
        own = {self.knowledge.codebase.repository_path(frame) for frame in frames}
        return bool(own & (self.knowledge.changes.paths(fix, self.moment) or set()))

    def _without_fix(self, match: Match, resolution: Resolution, has_open_pull: bool) -> Lead:
        ending, source = resolution.ending, resolution.source
        if match.comment_id is not None:
            return Lead("none", "only a comment there shows this error", match, resolution)
        if "other_setup" in match.signals and "same_stack" not in match.signals:
            return Lead("none", "it came through another model, and no stack shows the same path", match, resolution)
        # An answer is about one person's set-up, and a bare message can come from many.
        if resolution.has_clear_answer and ("same_stack" in match.signals or "same_site" in match.signals):
            return Lead("answered", "it was settled without a code change", match, resolution)
        age = (self.moment or datetime.now(UTC)) - source.created_at if source else timedelta(0)
        is_live = ending == "open" or (ending == "timed-out" and age < _WORTH_LINKING_AFTER_TIMEOUT)
        if self.number and resolution.number > self.number and not (has_open_pull or resolution.workaround):
            return Lead("none", "it was reported after this one, and adds nothing", match, resolution)
        # A pull request that git does not show may still have closed the thread, under a subject without its number.
        if is_live or (has_open_pull and not (ending == "fixed" and self._is_closed(resolution.number))):
            return Lead("known", "it has no merged fix", match, resolution)
        return Lead("none", f"it ended as {ending}, with nothing to pass on", match, resolution)

    def _is_closed(self, number: int) -> bool:
        thread = self.knowledge.threads.get(number, self.moment)
        return thread is not None and thread.state == "closed"

    def _came_after(self, source: Source, match: Match) -> bool:
        """What settled a thread says nothing of a different failure that somebody pasted under it later."""
        if match.comment_id is None:
            return True
        thread = self.knowledge.threads.get(match.number, self.moment)
        pasted = [c.created_at for c in (thread.comments if thread else ()) if c.id == match.comment_id]
        return bool(pasted) and source.created_at >= pasted[0]
