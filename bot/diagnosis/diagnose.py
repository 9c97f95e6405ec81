"""The diagnosis of one report. It only reads, so the server, the command line and a replay all share it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from bot.checks.earlier_report import Lead, Trail
from bot.checks.reading import read_question
from bot.diagnosis.comment import write_comment
from bot.diagnosis.result import Diagnosis, Question
from bot.settings.failure_kinds import FAILURE_KINDS, failure_matches
from bot.settings.repository import RepositorySettings
from index.changes.search import ChangeQuery
from index.knowledge import Knowledge
from index.search.match import Match
from index.search.reports import MOST_MATCHES, Query

# A fix that the build lacks is the best news; a fix that it has comes before a thread with none.
_PREFERENCE = ("wrong-install", "upgrade", "unreleased", "need-version", "has-fix", "answered", "known")
_MOST_LEADS = 5


def diagnose(
    knowledge: Knowledge, question: Question, settings: RepositorySettings, moment: datetime | None = None
) -> Diagnosis:
    """With a `moment`, only what existed then is used."""
    package = knowledge.package
    report = read_question(question, package)
    build = knowledge.codebase.identify(report, moment)
    own_issue = None if question.comment_id else question.number
    excluded = _rejected(knowledge, question.number, moment) | ({own_issue} if own_issue else set())

    query = Query(report, question.author, own_issue, question.comment_id, excluded, settings.diagnosis.generic_errors)
    found = knowledge.search.find(query, moment)
    change_query = ChangeQuery(report, build, found.summary, found.vector, found.generic, question.number, excluded)
    pulls = _best_first([*found.pulls, *knowledge.changes.fixes(change_query, moment)])
    last_good = report.environment.last_good.get(package) or report.environment.last_good.get("")
    suspects = (
        knowledge.changes.suspects(change_query, knowledge.codebase.build_of(last_good, moment), moment)
        if last_good
        else []
    )

    trail = Trail(knowledge, report, build, own_issue, excluded, moment)
    leads = _leads(trail, found.issues, pulls, settings.diagnosis.confidence)
    diagnosis = Diagnosis("none", report, build, package, (*found.issues, *pulls), suspects=tuple(suspects))
    diagnosis = _decided(diagnosis, leads, settings, found.generic)
    if diagnosis.verdict == "none":
        return diagnosis
    comment = write_comment(diagnosis, knowledge.repository, settings.diagnosis, for_reporter=not question.comment_id)
    return replace(diagnosis, comment=comment)


def _rejected(knowledge: Knowledge, number: int | None, moment: datetime | None) -> set[int]:
    corrections = knowledge.corrections.about(number, moment) if number else []
    subjects = [c.subject.removeprefix("#") for c in corrections if c.kind == "wrong" and c.by_maintainer]
    return {int(subject) for subject in subjects if subject.isdigit()}


def _leads(trail: Trail, issues: Sequence[Match], pulls: Sequence[Match], threshold: float) -> list[Lead]:
    leads = [lead for match in issues[:_MOST_LEADS] for lead in trail.from_issue(match, threshold)]
    # A traceback in a pull request's comments is most often its failing CI.
    if pulls and pulls[0].confidence >= threshold and pulls[0].comment_id is None:
        leads.append(trail.from_pull(pulls[0]))
    return leads


def _decided(diagnosis: Diagnosis, leads: Sequence[Lead], settings: RepositorySettings, generic: bool) -> Diagnosis:
    sayable = [lead for lead in leads if lead.verdict != "none"]
    best = min(sayable, key=lambda lead: _PREFERENCE.index(lead.verdict), default=None)
    if best is not None:
        diagnosis = _following(diagnosis, best)
    elif advice := _advice(diagnosis, settings):
        reason = f"Nothing matches, and the maintainers have a stock reply for {advice}."
        diagnosis = replace(diagnosis, verdict="advice", advice=settings.replies[advice].text, reasons=(reason,))
    else:
        reasons = tuple(dict.fromkeys(map(_reason, leads))) or (_why_no_lead(diagnosis, settings, generic),)
        return replace(diagnosis, reasons=reasons)
    if diagnosis.verdict != "none" and not settings.diagnosis.verdicts.get(diagnosis.verdict, True):
        reason = f"The verdict would be {diagnosis.verdict}, which the settings turn off."
        return replace(diagnosis, verdict="none", reasons=(*diagnosis.reasons, reason))
    return diagnosis


def _following(diagnosis: Diagnosis, lead: Lead) -> Diagnosis:
    """The match that the verdict rests on, and its fix, go to the head of their lists."""
    titles = {match.number: match.title for match in diagnosis.matches}
    named = [
        Match("pull", number, titles.get(number, ""), lead.basis.confidence, {"named_as_fix": 1})
        for number in (lead.fix.pulls if lead.fix else lead.open_pulls)
    ]
    ordered = [lead.basis, *named, *diagnosis.matches]
    issues, pulls = (_distinct(match for match in ordered if match.kind == kind) for kind in ("issue", "pull"))
    return replace(
        diagnosis,
        verdict=lead.verdict,
        matches=(*issues, *pulls),
        basis=lead.basis,
        resolution=lead.resolution,
        fix=lead.fix,
        open_pulls=lead.open_pulls,
        reasons=(_reason(lead),),
    )


def _advice(diagnosis: Diagnosis, settings: RepositorySettings) -> str | None:
    failure = diagnosis.report.failure
    for name, reply in settings.replies.items():
        if failure and failure_matches(failure, reply.match or FAILURE_KINDS[name]):
            return name
    return None


def _reason(lead: Lead) -> str:
    return f"#{lead.basis.number} matches; {lead.reason}."


def _why_no_lead(diagnosis: Diagnosis, settings: RepositorySettings, generic: bool) -> str:
    failure = diagnosis.report.failure
    if failure is None:
        return "The report shows no failure, and similar wording alone is not enough."
    if failure.is_wrapper:
        return "Only a wrapper error was pasted: the cause is further up in the log."
    if generic:
        return "This error has many causes, so sharing it proves nothing."
    best = max(diagnosis.matches, key=lambda match: match.confidence, default=None)
    if best is None:
        return "Nothing like this failure is known."
    threshold = settings.diagnosis.confidence
    return f"The best match, #{best.number}, has confidence {best.confidence:.2f}; a comment needs {threshold:.2f}."


def _best_first(matches: Iterable[Match]) -> list[Match]:
    return _distinct(sorted(matches, key=lambda match: -match.confidence))


def _distinct(matches: Iterable[Match]) -> list[Match]:
    first: dict[int, Match] = {}
    for match in matches:
        first.setdefault(match.number, match)
    return list(first.values())[:MOST_MATCHES]
