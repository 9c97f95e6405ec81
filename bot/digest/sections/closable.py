"""Open issues that could be closed: those whose fix is out, and likely duplicates."""

from datetime import datetime

from bot.diagnosis.result import Diagnosis
from bot.digest.model import Line, Section, section_of
from bot.digest.sections.fixes import fix_name, merged_fixes
from bot.digest.survey import Survey
from index.search.match import Match
from index.threads.model import Thread
from index.threads.references import find_references

# Wording alone gives at most 0.49, so this is a high bar for reports without a failure.
_WORTH_A_LOOK = 0.3


def already_fixed(survey: Survey, listed: set[int]) -> Section:
    """The latest first, so that an issue which is left open on purpose drops out of the lines."""
    dated = []
    for thread in survey.open_issues:
        if thread.number not in listed and (found := _fixed(survey, thread)):
            dated.append(found)
    dated.sort(key=lambda pair: (pair[0], pair[1].number), reverse=True)
    return section_of("fixed", "Fixed, and still open", (line for _, line in dated))


def _fixed(survey: Survey, thread: Thread) -> tuple[datetime, Line] | None:
    fixes = merged_fixes(survey, thread.number)
    diagnosis = survey.diagnoses.get((thread.number, 0))
    if fixes and all(fix.first_release or not survey.releases for fix in fixes):
        fix = fixes[0]
        since = max(fix.named_at, fix.merged_at or fix.named_at)
        if _has_doubt(survey, thread, since):
            return None
        by = f" by {fix_name(fix.pulls, fix.commit)}" if fix.pulls or fix.commit else ""
        facts = f"Fixed{by}" + (f" in {fix.first_release}." if fix.first_release else "; its release is not known.")
        return max(since, _date_of(survey, fix.first_release) or since), Line(
            thread.number, thread.title, facts, "Close it."
        )
    if diagnosis and diagnosis.verdict in ("upgrade", "wrong-install") and diagnosis.fix and diagnosis.basis:
        found = diagnosis.fix
        by = f" by {fix_name(found.pulls, found.commit)}" if found.pulls or found.commit else ""
        like = f"Same failure as #{diagnosis.basis.number}, fixed" if diagnosis.basis.kind == "issue" else "Fixed"
        facts = f"{like}{by} in {found.first_release or 'a later build'}, which their build predates."
        since = max(thread.created_at, _date_of(survey, found.first_release) or thread.created_at)
        return since, Line(thread.number, thread.title, facts, "Close it, asking them to upgrade.")
    return None


def _has_doubt(survey: Survey, thread: Thread, fixed_at: datetime) -> bool:
    """Whether the issue was reopened after the fix, or somebody has since asked for more."""
    if any(event.kind == "reopened" and event.created_at > fixed_at for event in thread.events):
        return True
    has_gone_on = any(not c.author.is_bot and c.created_at > fixed_at for c in thread.comments)
    return has_gone_on and survey.turn_owed(thread) is not None


def _date_of(survey: Survey, version: str | None) -> datetime | None:
    return next((release.date for release in survey.releases if release.version == version), None)


def likely_duplicates(survey: Survey, listed: set[int]) -> Section:
    """The week's issues whose best match was too weak for a comment, surest first."""
    pairs = []
    for thread in survey.new_issues:
        diagnosis = survey.diagnoses.get((thread.number, 0))
        is_candidate = (
            thread.state == "open" and thread.number not in listed and thread.author not in survey.maintainers
        )
        if is_candidate and diagnosis and (match := _weak_match(survey, thread, diagnosis)):
            pairs.append((thread, match))
    pairs.sort(key=lambda pair: -pair[1].confidence)
    return section_of("duplicates", "Likely duplicates", (_duplicate(survey, *pair) for pair in pairs))


def _weak_match(survey: Survey, thread: Thread, diagnosis: Diagnosis) -> Match | None:
    resolution = survey.resolution(thread.number)
    if diagnosis.verdict not in ("none", "advice") or (resolution and (resolution.duplicates or resolution.fixes)):
        return None
    earlier = (m for m in diagnosis.matches if m.kind == "issue" and m.number < thread.number)
    match = next((match for match in earlier if match.confidence >= _WORTH_A_LOOK), None)
    if match is None:
        return None
    # Whoever has linked the two has compared them already.
    texts = "\n".join([thread.body, *(comment.body for comment in thread.comments)])
    linked = {reference.number for reference in find_references(texts, survey.knowledge.repository.name)}
    return None if match.number in linked else match


def _duplicate(survey: Survey, thread: Thread, match: Match) -> Line:
    original = survey.thread(match.number)
    likeness = "Same error as" if {"same_error", "generic_error"} & match.signals.keys() else "Reads like"
    state = "open" if original and original.state == "open" else "closed"
    facts = f"{likeness} #{match.number} ({state}{', same reporter' if 'same_author' in match.signals else ''})."
    return Line(thread.number, thread.title, facts, f"If so, say `/fixtrail duplicate #{match.number}` there.")
