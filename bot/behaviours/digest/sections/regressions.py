"""Open reports that say, or show, that something which worked has stopped, by the release that is broken."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from bot.behaviours.backlog.fixes import fix_name
from bot.behaviours.digest.model import Line, Section, references, section_of
from bot.behaviours.digest.survey import Survey
from bot.checks.regression import in_words
from bot.diagnosis.conclusion import Conclusion
from bot.verdicts import VERDICTS
from index.code.versions import release_order
from index.regression.affected import affected_by, recorded_cause
from index.threads.model import Thread

# In these projects the word also names a kind of model.
_REGRESSION = re.compile(
    r"(?<!linear )(?<!logistic )(?<!ridge )(?<!auto-)\bregress(?:ion|ed)\b(?! (?:model|task|test|head))", re.IGNORECASE
)
_MOST_OLDER, _MOST_RELEASES = 20, 6
_Found = tuple[str | None, int, Line]
"""The failing version, how weak the evidence is, and the line."""


def possible_regressions(survey: Survey, _listed: set[int]) -> Section:
    """The newest release comes first. In each, what is proved comes before what is only said."""
    releases = {each.version for each in survey.releases}
    found = [(bad if bad in releases else None, weakness, line) for bad, weakness, line in _regressions(survey)]
    found.sort(key=lambda each: (each[1], each[2].number))
    found.sort(key=lambda each: (each[0] is not None, release_order(each[0] or "0")), reverse=True)
    lines: dict[int, Line] = {}
    by_release = defaultdict[str, list[int]](list)
    for release, _, line in found:
        if line.number not in survey.snoozed and lines.setdefault(line.number, line) is line and release:
            by_release[release].append(line.number)
    section = section_of("regressions", "Possible regressions", lines.values())
    groups = [f"{release}: {references(numbers, 10)}." for release, numbers in by_release.items()][:_MOST_RELEASES]
    return replace(section, note=" ".join(["By release,", *groups])) if groups and section.hidden else section


def _regressions(survey: Survey) -> Iterator[_Found]:
    knowledge, moment = survey.knowledge, survey.moment
    traced = {each.number for each in knowledge.corrections.all(moment) if each.kind == "caused-by"}
    for thread in (each for each in survey.open_issues if each.number in traced):
        cause = recorded_cause(knowledge, thread.number, moment)
        if affected := cause and affected_by(knowledge, cause, thread.number, moment):
            step = (
                "Close it."
                if affected.fixed_in
                else "Release the fix."
                if affected.is_fix_merged
                else "Fix or revert it."
            )
            facts = f"Caused by {affected.cause}. {in_words(affected)}"
            yield affected.broken_from, 0, Line(thread.number, thread.title, facts, step)
    for (number, comment_id), diagnosis in survey.diagnoses.items():
        reported = survey.thread(number)
        if reported and number not in traced and _is_news(survey, reported, comment_id):
            yield from _claimed(reported, comment_id, diagnosis)
    for thread in _older(survey, traced):
        yield from _claimed(thread, 0, survey.conclusions.of_issue(thread))


def _older(survey: Survey, traced: set[int]) -> list[Thread]:
    """Earlier weeks' open issues that are called a regression, or whose stored diagnosis has a range."""
    earlier = [each for each in survey.open_issues if each.created_at < survey.week.start and each.number not in traced]
    survey.conclusions.read_ahead([each.number for each in earlier])
    stored = ((each, survey.conclusions.last_stored(each.number)) for each in earlier)
    likely = [each for each, concluded in stored if _is_called_one(each) or (concluded and concluded.last_good)]
    return survey.limited(lambda limit: likely[:limit], _MOST_OLDER, "regressions of earlier weeks")


def _claimed(thread: Thread, comment_id: int, diagnosis: Conclusion) -> Iterator[_Found]:
    if diagnosis.verdict == "has-fix":
        yield diagnosis.stated, 1, _despite_fix(thread, comment_id, diagnosis)
    elif comment_id or VERDICTS[diagnosis.verdict].explains:
        return
    elif line := _worked_before(thread, diagnosis):
        yield diagnosis.first_bad, 2, line
    elif (bad := diagnosis.first_bad) or _is_called_one(thread):
        facts = "Reported as a regression" + (f" in {bad}." if (bad := bad or diagnosis.stated) else ".")
        yield bad, 3, Line(thread.number, thread.title, facts, "Find the last version that worked.")


def _is_called_one(thread: Thread) -> bool:
    return any(_REGRESSION.search(text) for text in (thread.title, *thread.labels))


def _is_news(survey: Survey, thread: Thread, comment_id: int) -> bool:
    """A failure that is pasted under a closed issue counts too: nobody is watching there."""
    written = next((comment.created_at for comment in thread.comments if comment.id == comment_id), thread.created_at)
    return written >= survey.week.start and (thread.closed_at is None or thread.closed_at < written)


def _despite_fix(thread: Thread, comment_id: int, diagnosis: Conclusion) -> Line:
    fix, basis = diagnosis.fix, diagnosis.basis
    name = fix_name(fix.pulls, fix.commit) if fix else "the fix"
    earlier = f" for #{basis.number}" if basis and basis.number != thread.number else ""
    build = None if diagnosis.is_contradicted else diagnosis.stated
    facts = f"{'Somebody still fails' if comment_id else 'Fails'} on {build or 'a build'}, which has {name}{earlier}."
    step = "Check whether the fix was undone or fell short" + (", and reopen." if thread.state == "closed" else ".")
    return Line(thread.number, thread.title, facts, step, comment_id or None)


def _worked_before(thread: Thread, diagnosis: Conclusion) -> Line | None:
    if diagnosis.last_good is None:
        return None
    facts = f"Worked in {diagnosis.last_good}" + (f", fails in {bad}." if (bad := diagnosis.first_bad) else ".")
    suspects = references(diagnosis.suspects)
    return Line(
        thread.number, thread.title, facts, f"Look at {suspects} first." if suspects else "Ask for `/fixtrail bisect`."
    )
