"""Reports of the week that say, or show, that something which worked has stopped."""

import re

from bot.behaviours.backlog.fixes import fix_name
from bot.behaviours.digest.model import Line, Section, references, section_of
from bot.behaviours.digest.survey import Survey
from bot.diagnosis.conclusion import Conclusion
from bot.verdicts import VERDICTS
from index.threads.model import Thread

# In these projects the word also names a kind of model.
_REGRESSION = re.compile(
    r"(?<!linear )(?<!logistic )(?<!ridge )(?<!auto-)\bregress(?:ion|ed)\b(?! (?:model|task|test|head))", re.IGNORECASE
)


def possible_regressions(survey: Survey, _listed: set[int]) -> Section:
    """Those that the code shows, then those with a last good version, then those that only say so."""
    ranked = []
    for (number, comment_id), diagnosis in survey.diagnoses.items():
        thread = survey.thread(number)
        if thread is None or number in survey.snoozed or not _is_news(survey, thread, comment_id):
            continue
        if diagnosis.verdict == "has-fix":
            ranked.append((0, _despite_fix(thread, comment_id, diagnosis)))
        elif comment_id or VERDICTS[diagnosis.verdict].explains:
            continue
        elif line := _worked_before(thread, diagnosis):
            ranked.append((1, line))
        elif any(_REGRESSION.search(text) for text in (thread.title, *thread.labels)):
            facts = "Reported as a regression" + (f" in {stated}." if (stated := diagnosis.stated) else ".")
            ranked.append((2, Line(number, thread.title, facts, "Find the last version that worked.")))
    lines: dict[int, Line] = {}
    for _, line in sorted(ranked, key=lambda pair: (pair[0], pair[1].number)):
        lines.setdefault(line.number, line)
    return section_of("regressions", "Possible regressions", lines.values())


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
    return Line(thread.number, thread.title, facts, f"Look at {suspects} first." if suspects else "Bisect it.")
