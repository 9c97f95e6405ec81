"""Gathers a card's facts from a diagnosis and from git."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from posixpath import dirname

from bot.checks.inquiry import Inquiry
from bot.checks.regression import why_suspected
from bot.diagnosis.card.leads import SHOWN, Lead, leads_of
from bot.diagnosis.result import Diagnosis
from bot.render.evidence import in_english, name_of_build
from bot.render.markdown import redacted
from index.code.subjects import code_paths, subject_of
from index.code.versions import release_order
from index.crash.last_change import last_change
from index.git.commits import Commit
from index.ranking.people import author_of, owners_of, recent_authors
from index.regression.suspects import Suspect

PEOPLE_SUGGESTED = 3
_FILES_ASKED = 4
_LONGEST_ERROR = 300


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
class Change:
    commit: Commit
    author: str
    is_after_build: bool


@dataclass(frozen=True, slots=True)
class Card:
    diagnosis: Diagnosis
    error: str | None
    crash: CrashLine | None
    age: BuildAge | None
    change: Change | None
    """The last one to the code that crashed."""
    leads: list[Lead]
    people: int
    """Who have reported this failure, this reporter included."""
    area: str | None
    owners: list[str]
    authors: list[str]

    def to_json(self) -> dict[str, object]:
        crash, age, change, build = self.crash, self.age, self.change, self.diagnosis.build
        return {
            "error": self.error,
            "crash": crash and {"path": crash.path, "line": crash.line, "function": crash.function, "url": crash.url},
            "build": {
                "name": str(name_of_build(build)) or None,
                "date": age and age.date.isoformat(),
                "days_old": age and age.days,
                "later_releases": age and age.later_releases,
                "evidence": in_english(build.evidence),
            },
            "last_change": change and _change_json(change),
            "findings": [finding.to_json() for finding in self.diagnosis.findings],
            "unposted": [finding.to_json() for finding in self.diagnosis.leads],
            "leads": [lead.to_json() for lead in self.leads]
            + [_suspect_json(each) for each in self.diagnosis.suspects[:SHOWN]],
            "people": self.people,
            "area": self.area,
            "owners": self.owners,
            "authors": self.authors,
        }


def card_of(diagnosis: Diagnosis) -> Card:
    inquiry, failure = diagnosis.inquiry, diagnosis.report.failure
    error = ": ".join(filter(None, [failure.type, failure.message])) if failure else ""
    paths, related = own_files(inquiry)[:_FILES_ASKED], _related_changes(inquiry)
    history, tip = inquiry.main.trees.history, inquiry.main.trees.default_branch()
    weights = {path: 1 / rank for rank, path in enumerate(paths, 1)}
    for commit, weight in related:
        changed = code_paths(commit)
        weights |= {path: weights.get(path, 0) + weight / len(changed) for path in changed[:_FILES_ASKED]}
    place = next(iter(paths), None) or _usual_file(diagnosis)
    return Card(
        diagnosis=diagnosis,
        error=redacted(error)[:_LONGEST_ERROR] or None,
        crash=_crash_line(inquiry),
        age=_age(inquiry),
        change=_last_change(inquiry),
        leads=leads_of(diagnosis),
        people=len(affected_by(inquiry)),
        area=dirname(place) or place if place else None,
        owners=owners_of(tip, place) if tip and place else [],
        authors=recent_authors(history, weights, related, inquiry.now)[:PEOPLE_SUGGESTED] if history else [],
    )


def own_files(inquiry: Inquiry) -> list[str]:
    """The repository's files that the failure passes through, innermost first."""
    failure, codebase = inquiry.report.failure, inquiry.crashed.codebase
    frames = reversed(failure.frames) if failure else ()
    site = inquiry.failed_at if inquiry.failed_at is not inquiry.site else None
    return list(dict.fromkeys(filter(None, [site.path if site else None, *map(codebase.repository_path, frames)])))


def affected_by(inquiry: Inquiry) -> set[str]:
    question = inquiry.question
    return {question.author or f"#{question.number}", *inquiry.similar.people}


def _related_changes(inquiry: Inquiry) -> list[tuple[Commit, float]]:
    """Whoever works on what the report is about knows it, whether or not their change is its fix."""
    history = inquiry.main.trees.history
    ranked = enumerate(inquiry.pulls if history else (), 2)
    found = [(commit, 1 / rank) for rank, match in ranked if history for commit in history.with_pull(match.number)[:1]]
    return [(commit, weight) for commit, weight in found if commit.date <= inquiry.now]


def _usual_file(diagnosis: Diagnosis) -> str | None:
    """With no traceback: the file that the changes to code which the report names have most in common."""
    history = diagnosis.inquiry.main.trees.history
    named = [match for match in diagnosis.matches if match.signals.keys() & {"named_file", "named_function"}]
    commits = [commit for match in named if history for commit in history.with_pull(match.number)[:1]]
    paths = Counter(path for commit in commits for path in code_paths(commit))
    return next((path for path, count in paths.most_common(1) if count > 1), None)


def _crash_line(inquiry: Inquiry) -> CrashLine | None:
    if (site := inquiry.failed_at) is None:
        return None
    url = inquiry.knowledge.repository.permalink(site.tree.commit, site.path, site.line) if site.tree.commit else None
    return CrashLine(site.path, site.line, site.function, url)


def _age(inquiry: Inquiry) -> BuildAge | None:
    trees, build = inquiry.main.trees, inquiry.build
    dates = [release.date for release in trees.releases if release.version in build.releases and release.date]
    if not dates and build.commits and trees.history:
        dates = [trees.history[build.commits[1]].date]
    if not dates:
        return None
    finals = [each for each in trees.releases if not release_order(each.version).is_prerelease]
    later = [each for each in finals if each.date and each.date > max(dates)]
    return BuildAge(
        max(dates), max((inquiry.now - max(dates)).days, 0), len(later), later[-1].version if later else None
    )


def _last_change(inquiry: Inquiry) -> Change | None:
    site, history = inquiry.failed_at, inquiry.crashed.trees.history
    commit = last_change(site, history, inquiry.moment) if site and history else None
    if commit is None or history is None:
        return None
    return Change(commit, author_of(commit, history), commit in inquiry.crashed.lacked())


def _suspect_json(suspect: Suspect) -> dict[str, object]:
    about = {"kind": "suspect", "number": suspect.commit.pull, "title": subject_of(suspect.commit)}
    return about | {"reason": str(why_suspected(suspect)), "state": "merged"}


def _change_json(change: Change) -> dict[str, object]:
    commit = change.commit
    about = {"commit": commit.sha, "pull": commit.pull, "title": subject_of(commit), "author": change.author}
    return about | {"date": commit.date.isoformat(), "after_build": change.is_after_build}
