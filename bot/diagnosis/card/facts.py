"""Gathers a card's facts from a diagnosis and from git."""

from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from bot.checks.inquiry import Inquiry
from bot.checks.installed import Installed
from bot.diagnosis.card.area import Area, area_of, who_knows
from bot.diagnosis.card.failure import OtherProject, chained_error, error_line, is_reported_late, other_project
from bot.diagnosis.card.leads import SHOWN, SWEEP, Lead, Suspected, leads_of, stated_range, suspects_of
from bot.diagnosis.card.setup import Setup, setup_of
from bot.diagnosis.result import Diagnosis
from bot.render.evidence import in_english, name_of_build
from index.code.facts import Fix
from index.code.subjects import subject_of
from index.code.versions import release_order
from index.crash.last_change import last_change
from index.git.commits import Commit
from index.git.history import History
from index.ranking.people import author_of
from index.regression.span import BadRange, Builds, changes_in
from index.threads.references import find_references

_CHARACTERS_READ = 20_000


@dataclass(frozen=True, slots=True)
class CrashLine:
    path: str
    line: int
    function: str | None
    url: str | None
    """A permalink at the reporter's build. None where that is known only as a wheel."""


@dataclass(frozen=True, slots=True)
class BuildAge:
    """Of the newest code that the build can be."""

    date: datetime
    days: int
    later_releases: int
    latest: str | None


@dataclass(frozen=True, slots=True)
class PlacedChange:
    commit: Commit
    author: str
    is_after_build: bool | None
    """None where the build may or may not have it."""


@dataclass(frozen=True, slots=True)
class BrokenRange:
    """The changes between the build that worked and the one that fails."""

    changes: int
    url: str
    is_exact: bool
    """False where an end has no commit of its own, so that a wider range stands in."""


@dataclass(frozen=True, slots=True)
class Card:
    diagnosis: Diagnosis
    error: str | None
    chained_error: str | None
    crash: CrashLine | None
    is_reported_late: bool
    """The crash line is only where a GPU's earlier failure was noticed."""
    other_project: OtherProject | None
    setup: Setup
    age: BuildAge | None
    change: PlacedChange | None
    """The last one to the code that crashed, or else to the area."""
    cited: list[PlacedChange]
    broken_range: BrokenRange | BadRange | None
    leads: list[Lead]
    suspects: list[Suspected]
    people: int
    """Who have reported this failure, this reporter included."""
    area: Area | None
    contacts: list[str]
    """Those whom the settings name for this set-up."""
    owners: list[str]
    authors: list[str]

    def to_json(self) -> dict[str, object]:
        crash, age, change, build = self.crash, self.age, self.change, self.diagnosis.build
        other, broken = self.other_project, self.broken_range if isinstance(self.broken_range, BrokenRange) else None
        return {
            "error": self.error,
            "chained_error": self.chained_error,
            "crash": crash and {"path": crash.path, "line": crash.line, "function": crash.function, "url": crash.url},
            "reported_late": self.is_reported_late,
            "other_project": other and {"package": other.package, "version": other.version, "tracker": other.tracker},
            "setup": self.setup.stated(),
            "build": {
                "name": str(name_of_build(build)) or None,
                "date": age and age.date.isoformat(),
                "days_old": age and age.days,
                "later_releases": age and age.later_releases,
                "evidence": in_english(build.evidence),
            },
            "last_change": change and _change_json(change),
            "cited_changes": [_change_json(each) for each in self.cited],
            "range": broken and {"changes": broken.changes, "url": broken.url, "exact": broken.is_exact},
            "findings": [finding.to_json() for finding in self.diagnosis.findings],
            "unposted": [finding.to_json() for finding in self.diagnosis.leads],
            "leads": [*(lead.to_json() for lead in self.leads), *map(_suspect_json, self.suspects)],
            "people": self.people,
            "area": self.area and self.area.path,
            "contacts": self.contacts,
            "owners": self.owners,
            "authors": self.authors,
        }


def card_of(diagnosis: Diagnosis) -> Card:
    inquiry, failure, chained = diagnosis.inquiry, diagnosis.report.failure, chained_error(diagnosis.inquiry)
    setup, is_late = setup_of(inquiry), is_reported_late(inquiry)
    area, suspects = area_of(inquiry), suspects_of(diagnosis)
    owners, authors = who_knows(inquiry, area)
    return Card(
        diagnosis=diagnosis,
        error=error_line(failure) if failure else None,
        chained_error=error_line(chained) if chained else None,
        crash=_crash_line(inquiry),
        is_reported_late=is_late,
        other_project=None if is_late else other_project(inquiry),
        setup=setup,
        age=_age(inquiry),
        change=_last_change(inquiry, area) if area else None,
        cited=_cited_changes(inquiry, suspects),
        broken_range=_broken_range(inquiry),
        leads=leads_of(diagnosis),
        suspects=suspects,
        people=len(affected_by(inquiry)),
        area=area,
        contacts=contacts_for(inquiry, setup),
        owners=owners,
        authors=authors,
    )


def affected_by(inquiry: Inquiry) -> set[str]:
    question = inquiry.question
    return {question.author or f"#{question.number}", *inquiry.similar.people}


def contacts_for(inquiry: Inquiry, setup: Setup) -> list[str]:
    return list(dict.fromkeys(name for route in setup.routes(inquiry.settings.triage.setups) for name in route.people))


def _crash_line(inquiry: Inquiry) -> CrashLine | None:
    if (site := inquiry.failed_at) is None:
        return None
    url = inquiry.knowledge.repository.permalink(site.tree.commit, site.path, site.line) if site.tree.commit else None
    return CrashLine(site.path, site.line, site.function, url)


def _age(inquiry: Inquiry) -> BuildAge | None:
    trees, build = inquiry.main.trees, inquiry.build
    dates = [release.date for release in trees.releases if release.version in build.releases and release.date]
    if build.commits and trees.history and not (dates and build.stated and not build.is_disputed):
        dates.append(trees.history[build.commits[1]].date)
    if not dates:
        return None
    finals = [each for each in trees.releases if not release_order(each.version).is_prerelease]
    later = [each for each in finals if each.date and each.date > max(dates)]
    return BuildAge(
        max(dates), max((inquiry.now - max(dates)).days, 0), len(later), later[-1].version if later else None
    )


def _last_change(inquiry: Inquiry, area: Area) -> PlacedChange | None:
    installed = inquiry.crashed if area.why == "crash" else inquiry.main
    site, history = inquiry.failed_at, installed.trees.history
    if history is None:
        return None
    if area.why in ("crash", "defined"):
        site = area.definition or site
        commit = last_change(site, history, inquiry.moment) if site else None
    else:
        length = history.length(inquiry.moment)
        touches = {at for path in area.files for at in history.touching(path) if at < length}
        at = max((at for at in touches if len(history.trunk[at].changes) < SWEEP), default=None)
        commit = None if at is None else history.trunk[at]
    if commit and (installed.build.releases or installed.build.commits) and commit not in installed.lacked():
        return PlacedChange(commit, author_of(commit, history), False)  # Nothing can have reverted the last change.
    return _placed(commit, installed, history) if commit else None


def _cited_changes(inquiry: Inquiry, suspects: list[Suspected]) -> list[PlacedChange]:
    """The merged pull requests that the reporter links to or names."""
    history, report = inquiry.main.trees.history, inquiry.report
    if history is None:
        return []
    references = find_references(
        f"{report.title}\n{report.prose}"[:_CHARACTERS_READ], inquiry.knowledge.repository.name
    )
    pulls = dict.fromkeys(
        each.number for each in references if each.number and each.kind == "pull" and not each.foreign
    )
    merged = (commit for pull in pulls for commit in history.with_pull(pull)[:1] if commit.date <= inquiry.now)
    unlisted = (commit for commit in merged if all(commit.sha != each.commit.sha for each in suspects))
    return [_placed(commit, inquiry.main, history) for commit in islice(unlisted, SHOWN)]


def _placed(commit: Commit, installed: Installed, history: History) -> PlacedChange:
    """A release branch may have picked a later change, and an earlier one may have been reverted."""
    build, is_after = installed.build, None
    if build.releases or build.commits:
        answer = installed.codebase.contains(Fix(commits=(commit.sha,)), build, installed.trees.moment).answer
        is_after = {"lacks": True, "contains": False}.get(answer)
    return PlacedChange(commit, author_of(commit, history), is_after)


def _broken_range(inquiry: Inquiry) -> BrokenRange | BadRange | None:
    regression, knowledge = stated_range(inquiry), inquiry.knowledge
    if regression is None or not regression.good or knowledge.codebase.history is None:
        return None
    builds = Builds(knowledge.codebase, inquiry.moment)
    try:
        good, bad, changes = changes_in(regression, builds)
    except BadRange as error:
        return error
    is_exact = all(name and builds.commit(name) for name in (regression.good, regression.bad))
    return BrokenRange(len(changes), f"{knowledge.repository.url}/compare/{good[:12]}...{bad[:12]}", is_exact)


def _suspect_json(suspect: Suspected) -> dict[str, object]:
    about = {"kind": "suspect", "number": suspect.commit.pull, "title": subject_of(suspect.commit)}
    return about | {"reason": str(suspect.reason), "state": "merged"}


def _change_json(change: PlacedChange) -> dict[str, object]:
    commit = change.commit
    about = {"commit": commit.sha, "pull": commit.pull, "title": subject_of(commit), "author": change.author}
    return about | {"date": commit.date.isoformat(), "after_build": change.is_after_build}
