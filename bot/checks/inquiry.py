"""All that a check may read about one report. Each costly part is computed once, when it is first asked for."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Generic, TypeVar

from bot.checks.bisect_record import bisected_in
from bot.checks.installed import Installed
from bot.checks.question import Question, read_question
from bot.outbox.stamp import OwnPosts
from bot.settings.repository import RepositorySettings
from index.code.codebase import Codebase
from index.code.facts import Build
from index.code.versions import version_of
from index.code_knowledge import CodeKnowledge
from index.crash.site import CrashSite
from index.ranking.search import ChangeQuery
from index.regression.span import BadRange, Builds, Regression, changes_in, is_same_build, regression_in
from index.regression.suspects import Suspect, rank_suspects
from index.search.match import MOST_MATCHES, Match, Query, SimilarReports
from index.threads.model import Correction, Thread
from signatures import Report
from signatures.facts import Package
from signatures.regression import read_trials

_Value = TypeVar("_Value")


class _Lazy(Generic[_Value]):
    """`functools.cached_property` without its lock, which in Python 3.11 makes all instances wait for each other."""

    def __init__(self, compute: Callable[["Inquiry"], _Value]) -> None:
        self._compute = compute

    def __get__(self, inquiry: "Inquiry", _: type) -> _Value:
        value = vars(inquiry)[self._compute.__name__] = self._compute(inquiry)
        return value


@dataclass(frozen=True)
class Inquiry:
    knowledge: CodeKnowledge
    question: Question
    settings: RepositorySettings
    moment: datetime | None = None
    """Only what existed at this time may be used. None is the present."""
    _installed: dict[Codebase, Installed] = field(default_factory=dict, init=False)

    @property
    def now(self) -> datetime:
        return self.moment or datetime.now(UTC)

    @property
    def own_issue(self) -> int | None:
        """The issue that this person opened."""
        return None if self.question.comment_id else self.question.number

    @_Lazy
    def report(self) -> Report:
        """The last good version is never the one that ran, even where an environment dump shows it."""
        report, package, regression = self._as_written, self.knowledge.package, self.regression
        stated = report.environment.packages.get(package)
        if not (regression and regression.good and stated and is_same_build(regression.good, stated)):
            return report
        packages = {name: each for name, each in report.environment.packages.items() if name != package}
        if regression.bad and version_of(regression.bad):
            packages[package] = Package(regression.bad, "prose")
        return replace(report, environment=replace(report.environment, packages=packages))

    @_Lazy
    def _as_written(self) -> Report:
        """A sample error that the issue template left in the text is not this person's."""
        packages, is_sample = self.knowledge.packages, self.knowledge.changes.is_in_template
        report = packages.observed(read_question(self.question, self.knowledge.package, packages.at_hand))
        own = tuple(each for each in report.failures if each.frames or not is_sample(each.message, self.moment))
        return report if own == report.failures else replace(report, failure=next(iter(own), None), failures=own)

    @_Lazy
    def regression(self) -> Regression | None:
        """The range that this person gives, in the report or in any later comment."""
        question, knowledge = self.question, self.knowledge
        later = [
            each.body
            for each in (self._thread.visible_comments if self._thread else ())
            if each.author.login == question.author
        ]
        texts = dict.fromkeys(
            [question.body, *question.additions, *(later if question.author and not question.comment_id else ())]
        )
        trials = read_trials(question.title, "\n".join(texts), knowledge.package, knowledge.packages.at_hand)
        stated = self._as_written.environment.packages.get(knowledge.package)
        return regression_in(trials, stated, Builds(knowledge.codebase, self.moment)) if trials else None

    @_Lazy
    def _thread(self) -> Thread | None:
        return self.knowledge.threads.get(self.question.number, self.moment) if self.question.number else None

    def installed(self, codebase: Codebase) -> Installed:
        if codebase not in self._installed:
            self._installed[codebase] = Installed.identify(codebase, self.report, self.moment)
        return self._installed[codebase]

    @property
    def seen(self) -> list[Installed]:
        """The packages that have been looked at so far."""
        return list(self._installed.values())

    def having(self, package: str | None) -> Installed:
        """The package that a finding is about, by its name."""
        return self.installed(self.knowledge.packages.named(package, self.moment))

    @property
    def main(self) -> Installed:
        """The repository's main package."""
        return self.installed(self.knowledge.codebase)

    @property
    def build(self) -> Build:
        return self.main.build

    @_Lazy
    def crashed(self) -> Installed:
        """The repository's package that has the native place or the innermost frame, or else the main one."""
        own, failure = self.knowledge.packages.own, self.report.failure
        for site in failure.sites if failure and len(own) > 1 else ():
            if path := next(filter(None, (codebase.repository_path(site) for codebase in own)), None):
                return self.installed(next((codebase for codebase in own if codebase.owns(path)), own[0]))
        for frame in reversed(failure.frames if failure and len(own) > 1 else ()):
            for codebase in own:
                if codebase.trees(self.moment).layout.find_module(frame):
                    return self.installed(codebase)
        return self.main

    @_Lazy
    def site(self) -> CrashSite | None:
        """The statement of `crashed` at which the Python traceback leaves the repository's code."""
        return self.crashed.python_site(self.report.failure) if self.report.failure else None

    @_Lazy
    def failed_at(self) -> CrashSite | None:
        """The repository's statement that failed, in any language: by file and line, by frame, or by its message."""
        return self.crashed.failed_at(self.report.failure, self.site) if self.report.failure else None

    @_Lazy
    def crashed_dependency(self) -> Installed | None:
        """The innermost dependency in the traceback whose git history is at hand."""
        packages, failure = self.knowledge.packages, self.report.failure
        dependencies = list(filter(None, (packages.dependency(name, self.moment) for name in packages.at_hand)))
        for frame in reversed(failure.frames if failure and dependencies else ()):
            if self.crashed.trees.layout.find_module(frame):
                break
            for codebase in dependencies:
                if codebase.history and codebase.trees(self.moment).layout.find_module(frame):
                    return self.installed(codebase)
        return None

    @_Lazy
    def rejections(self) -> list[Correction]:
        """Each `/fixtrail wrong` on this issue."""
        corrections = (
            self.knowledge.corrections.about(self.question.number, self.moment) if self.question.number else []
        )
        return [correction for correction in corrections if correction.kind == "wrong"]

    @_Lazy
    def excluded(self) -> set[int]:
        """Threads that are no match: this person's own, and those that a maintainer rejected."""
        subjects = [each.subject.removeprefix("#") for each in self.rejections if each.by_maintainer]
        return {int(subject) for subject in subjects if subject.isdigit()} | set(filter(None, [self.own_issue]))

    @_Lazy
    def similar(self) -> SimilarReports:
        """The earlier reports most like this one."""
        question, generic_errors = self.question, self.settings.diagnosis.generic_errors
        query = Query(self.report, question.author, self.own_issue, question.comment_id, self.excluded, generic_errors)
        return self.knowledge.similar(query, self.moment)

    @_Lazy
    def change_query(self) -> ChangeQuery:
        found, number = self.similar, self.question.number
        return ChangeQuery(self.report, self.build, found.summary, number, self.excluded)

    @_Lazy
    def ranked_changes(self) -> list[Match]:
        """The changes that the build lacks, the likeliest fix first."""
        return self.knowledge.changes.fixes(self.change_query, self.moment)

    @_Lazy
    def pulls(self) -> list[Match]:
        """Possible fixes, best first: pull requests that quote the failure, and changes in git."""
        found = [*self.similar.pulls, *self.ranked_changes]
        return distinct(sorted(found, key=lambda match: -match.confidence))

    @_Lazy
    def suspects(self) -> list[Suspect]:
        """The changes that may have caused a regression, the likeliest first. A bisection's result leads."""
        knowledge, history, ranked = self.knowledge, self.knowledge.codebase.history, list[Suspect]()
        with suppress(BadRange):
            if self.regression:
                changes = changes_in(self.regression, Builds(knowledge.codebase, self.moment))[2]
                ranked = rank_suspects(knowledge, self.change_query, changes, self.failed_at, self.moment)
        found = (
            self._thread and self._thread.comments and bisected_in(self._thread, OwnPosts("", knowledge.maintainers()))
        )
        if history and found and (commit := history.find(found)):
            ranked = [Suspect(commit, 1, {"bisected": 1}), *(each for each in ranked if each.commit is not commit)]
        return [each for each in ranked if each.commit.pull not in self.excluded][:MOST_MATCHES]


def distinct(matches: Iterable[Match]) -> list[Match]:
    """The first match for each thread, up to `MOST_MATCHES`."""
    first: dict[int, Match] = {}
    for match in matches:
        first.setdefault(match.number, match)
    return list(first.values())[:MOST_MATCHES]
