"""Reports of the week that say, or show, that something which worked has stopped."""

import re

from bot.diagnosis.result import Diagnosis
from bot.digest.model import Line, Section, references, section_of
from bot.digest.sections.fixes import fix_name
from bot.digest.survey import Survey
from index.code.versions import read_label
from index.threads.model import Thread

# In these projects the word also names a kind of model.
_REGRESSION = re.compile(
    r"(?<!linear )(?<!logistic )(?<!ridge )(?<!auto-)\bregress(?:ion|ed)\b(?! (?:model|task|test|head))", re.IGNORECASE
)
_EXPLAINED = ("upgrade", "unreleased", "wrong-install", "need-version", "answered")


def possible_regressions(survey: Survey, _listed: set[int]) -> Section:
    """Those shown by the code come before those that the reporter only claims."""
    shown: dict[int, Line] = {}
    claimed: dict[int, Line] = {}
    for (number, comment_id), diagnosis in survey.diagnoses.items():
        thread = survey.thread(number)
        if thread is None or not _is_news(survey, thread, comment_id):
            continue
        if diagnosis.verdict == "has-fix":
            shown.setdefault(number, _despite_fix(thread, comment_id, diagnosis))
        elif not comment_id and diagnosis.verdict not in _EXPLAINED and (line := _claimed(thread, diagnosis)):
            claimed[number] = line
    lines = [*shown.values(), *(line for number, line in claimed.items() if number not in shown)]
    return section_of("regressions", "Possible regressions", lines)


def _is_news(survey: Survey, thread: Thread, comment_id: int) -> bool:
    """A failure that is pasted under a closed issue counts too: nobody is watching there."""
    written = next((comment.created_at for comment in thread.comments if comment.id == comment_id), thread.created_at)
    return written >= survey.week.start and (thread.closed_at is None or thread.closed_at < written)


def _despite_fix(thread: Thread, comment_id: int, diagnosis: Diagnosis) -> Line:
    fix, basis = diagnosis.fix, diagnosis.basis
    name = fix_name(fix.pulls, fix.commit) if fix else "the fix"
    earlier = f" for #{basis.number}" if basis and basis.number != thread.number else ""
    build = diagnosis.build.stated if diagnosis.build.agreement != "contradicts" else None
    facts = f"{'Somebody still fails' if comment_id else 'Fails'} on {build or 'a build'}, which has {name}{earlier}."
    step = "Check whether the fix was undone or fell short" + (", and reopen." if thread.state == "closed" else ".")
    return Line(thread.number, thread.title, facts, step, comment_id or None)


def _claimed(thread: Thread, diagnosis: Diagnosis) -> Line | None:
    last_good = diagnosis.report.environment.last_good
    good = read_label(last_good.get(diagnosis.package or "") or last_good.get("") or "")
    bad = read_label(diagnosis.build.stated or "")
    if good and not (bad and good.version and bad.version and good.version >= bad.version):
        facts = f"Worked in {good.text}" + (f", fails in {bad.text}." if bad else ".")
        suspects = references(match.number for match in diagnosis.suspects[:3])
        return Line(thread.number, thread.title, facts, f"Look at {suspects} first." if suspects else "Bisect it.")
    if any(_REGRESSION.search(text) for text in (thread.title, *thread.labels)):
        facts = "Reported as a regression" + (f" in {bad.text}." if bad else ".")
        return Line(thread.number, thread.title, facts, "Find the last version that worked.")
    return None
