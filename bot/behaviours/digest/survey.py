"""What one digest reads of a tracker, all as it stood at one moment. Every read has a limit."""

from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import TypeVar

from bot.behaviours.backlog.snapshot import Snapshot
from bot.behaviours.digest.conclusions import Conclusions
from bot.behaviours.digest.failures import FailureGroup, group_failures
from bot.behaviours.digest.store import DigestStore
from bot.behaviours.digest.week import Week, week_to_show
from bot.behaviours.follow.restraint import is_marked_wrong
from bot.behaviours.stale.case import Case, CaseReader
from bot.behaviours.stale.holds import Hold
from bot.behaviours.stale.plan import standing_hold
from bot.checks.question import Question
from bot.diagnosis.conclusion import Conclusion
from bot.diagnosis.reports import question_about, report_in
from bot.settings.repository import RepositorySettings
from bot.stored_settings import settings_for
from bot.workspace import Workspace
from index.knowledge import Knowledge
from index.store.activity import FailureReport
from index.store.repositories import Repository
from index.threads.model import Actor, Thread

HISTORY_WEEKS = 26
MOST_NEW_ISSUES = 300
MOST_OLDER_REPORTS = 100
MOST_THREADS = 1500
MOST_FAILURES = 20_000
# A release is often cut some days before its date.
_BRANCH_TIME = timedelta(days=7)

_Row = TypeVar("_Row")


class Survey(Snapshot):
    def __init__(
        self, knowledge: Knowledge, settings: RepositorySettings, week: Week, now: datetime, login: str = ""
    ) -> None:
        super().__init__(knowledge, settings, min(now, week.end - timedelta(microseconds=1)))
        self.week = week
        self.is_final = now >= week.end
        self.store = DigestStore(knowledge.database, knowledge.repository.id)
        self.conclusions = Conclusions(knowledge, settings, self.moment)
        self.cases = CaseReader(knowledge, settings, self.moment, now, login, as_of=self.moment)
        self.limits: list[str] = []

    @cached_property
    def snoozed(self) -> set[int]:
        latest = {each.number: each for each in self.knowledge.corrections.all(self.moment) if each.kind == "snooze"}
        return {number for number, each in latest.items() if self.days_since(each.created_at) < int(each.subject)}

    @cached_property
    def new_issues(self) -> list[Thread]:
        numbers = self.limited(
            lambda limit: self.activity.opened(self.week.start, self.moment, limit), MOST_NEW_ISSUES, "new issues"
        )
        return self.threads(numbers)

    @cached_property
    def open_issues(self) -> list[Thread]:
        numbers = self.limited(lambda limit: self.activity.open_at(self.moment, limit), MOST_THREADS, "open issues")
        return [thread for thread in self.threads(numbers) if thread.state == "open"]

    @cached_property
    def changed_issues(self) -> list[Thread]:
        return self.changed_since(self.week.start, "issues that changed this week")

    def changed_since(self, start: datetime, what: str) -> list[Thread]:
        numbers = self.limited(lambda limit: self.activity.changed(start, self.moment, limit), MOST_THREADS, what)
        return self.threads(numbers)

    @cached_property
    def guarded(self) -> list[Case]:
        """The issues on which the stale guard may have acted, or that a maintainer may hold."""
        commanded = {each.number for each in self.knowledge.corrections.all(self.moment) if each.kind == "keep-open"}
        numbers = self.store.guarded(self.week.start, self.cases.accounts, self.settings.stale, commanded)
        if len(numbers) > MOST_THREADS:
            self.limits.append(f"{MOST_THREADS:,} of {len(numbers):,} holds")
        return [self.cases.case(thread) for thread in self.threads(numbers[:MOST_THREADS])]

    @cached_property
    def holds(self) -> list[tuple[Hold, Case]]:
        """Ours first, and the oldest of those."""
        standing = [(hold, case) for case in self.guarded if (hold := standing_hold(case))]
        return sorted(standing, key=lambda each: (each[0].owner != "fixtrail", each[0].placed_at))

    @cached_property
    def failure_reports(self) -> list[FailureReport]:
        """Users' reports, newest first: what a maintainer pastes is a reproduction, or a quote."""
        start = self.week.earlier(HISTORY_WEEKS - 1).start
        found = self.limited(lambda limit: self.activity.failures(start, self.moment, limit), MOST_FAILURES, "errors")
        return [report for report in found if Actor(report.profile["author"]) not in self.maintainers]

    @cached_property
    def failures(self) -> list[FailureGroup]:
        return group_failures(self.failure_reports)

    @cached_property
    def reports(self) -> list[tuple[Thread, int]]:
        """Those whose diagnosis matters this week, each with its comment's id or 0."""
        return [*((thread, 0) for thread in self.new_issues), *self._other_reports()]

    @cached_property
    def diagnoses(self) -> dict[tuple[int, int], Conclusion]:
        """By issue and comment, without those that somebody marked wrong."""
        numbers = {thread.number for thread, _ in self.reports}
        self.conclusions.read_ahead(numbers)
        corrections, found = self.knowledge.corrections.about_each(numbers, self.moment), {}
        for thread, comment_id in self.reports:
            if question := _question(self.knowledge, thread, comment_id):
                conclusion = self.conclusions.of(thread.number, question)
                if not is_marked_wrong(conclusion.keys, corrections[thread.number]):
                    found[thread.number, comment_id] = conclusion
        return found

    def _other_reports(self) -> list[tuple[Thread, int]]:
        """Failures pasted in this week's comments, and earlier reports that are likely to have a known fix."""
        pasted = [r for r in self.failure_reports if r.comment_id and r.created_at >= self.week.start]
        repeats = [report for group in self.failures for report in group.reports[1:] if not report.comment_id]
        open_numbers = {thread.number for thread in self.open_issues}
        older = {(report.number, 0) for report in repeats if report.number in open_numbers}
        older |= {
            (number, comment_id)
            for number, comment_id, verdict in self.store.diagnosed_as_fixed(self.moment, MOST_THREADS)
            if verdict == "unreleased" or (number in open_numbers and not comment_id)
        }
        older -= {(thread.number, 0) for thread in self.new_issues}
        keys = list(dict.fromkeys([*((r.number, r.comment_id) for r in pasted), *sorted(older, reverse=True)]))
        keys = self.limited(lambda limit: keys[:limit], MOST_OLDER_REPORTS, "reports in older issues")
        keys += self._may_await_release()
        self.threads([number for number, _ in keys])
        return [(thread, comment_id) for number, comment_id in dict.fromkeys(keys) if (thread := self.thread(number))]

    def _may_await_release(self) -> list[tuple[int, int]]:
        """Earlier weeks' failures since the last release, whose fix only a diagnosis finds."""
        if not self.releases or not self.knowledge.codebase.history:
            return []
        since = (self.releases[-1].date or self.moment) - _BRANCH_TIME
        earlier = [r for r in self.failure_reports if not r.comment_id and since <= r.created_at < self.week.start]
        keys = [(report.number, 0) for report in earlier]
        return self.limited(lambda limit: keys[:limit], MOST_OLDER_REPORTS, "failures since the last release")

    def limited(self, read: Callable[[int], list[_Row]], limit: int, what: str) -> list[_Row]:
        rows = read(limit + 1)
        if len(rows) > limit:
            self.limits.append(f"the latest {limit:,} {what}")
        return rows[:limit]


def survey_of(workspace: Workspace, repository: Repository, day: date | None) -> Survey:
    settings, now = settings_for(workspace, repository), datetime.now(UTC)
    return Survey(workspace.knowledge(repository), settings, week_to_show(day, settings.digest, now), now)


def _question(knowledge: Knowledge, thread: Thread, comment_id: int) -> Question | None:
    if not comment_id:
        return question_about(knowledge, thread)
    comment = next((comment for comment in thread.comments if comment.id == comment_id), None)
    return report_in(thread, comment).question if comment else None
