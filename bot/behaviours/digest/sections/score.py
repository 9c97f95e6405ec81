"""How fixtrail did: the week's part of the track record, the checks that are quiet, and the fixes that it missed."""

from dataclasses import replace

from bot.behaviours.backlog.fixes import merged_fixes
from bot.behaviours.digest.model import Line, Section, counted, references, section_of
from bot.behaviours.digest.survey import Survey
from bot.behaviours.follow.store import DiagnosisStore
from bot.record.marks import QuietCheck
from bot.record.report import Row, Tally, build_record

WEEKS_ADDED_UP = 12


def own_score(survey: Survey, _listed: set[int]) -> Section:
    start, since = survey.week.start, survey.week.earlier(WEEKS_ADDED_UP - 1).start
    record = build_record(survey.knowledge, survey.settings, since=since, moment=survey.moment)
    new = [row for row in reversed(record.rows) if row.comment.claim.made_at >= start and not row.comment.position]
    decided = [row for row in reversed(record.rows) if row in new or (row.outcome.at and row.outcome.at >= start)]
    right, wrong = ([row for row in decided if row.outcome.result == result] for result in ("right", "wrong"))
    missed = _missed_fixes(survey)
    unposted = " that it would have posted" if any(row.comment.origin != "posted" for row in new) else ""
    figures = {
        counted(len(new), "comment") + unposted: [row.thread.number for row in new],
        f"{len(right)} proved right": [row.thread.number for row in right],
        f"{len(wrong)} wrong": [row.thread.number for row in wrong],
        f"{counted(len(missed), 'fix', 'fixes')} missed": missed,
    }
    sentences = list(map(_of_quiet_check, record.quiet))
    if any(figures.values()):
        shown = list(figures.items())[: None if missed else -1]
        week = ", ".join(f"{words} ({references(numbers)})" if numbers else words for words, numbers in shown)
        sentences[:0] = [f"This week: {week}.", f"Over {WEEKS_ADDED_UP} weeks: {record.tally}."]
    counts = dict(zip(("comments", "confirmed", "wrong", "missed"), map(len, figures.values()), strict=True))
    section = section_of("score", "How fixtrail did", map(_line, wrong), shown=3)
    return replace(section, note=" ".join(sentences), figures=counts | {"undecided": Tally.of(new).undecided})


def _of_quiet_check(quiet: QuietCheck) -> str:
    where = f" on {references(quiet.marked_wrong)}" if quiet.marked_wrong else ""
    remedy = f"close #{quiet.notice}" if quiet.notice else "use the Record page"
    return f"The `{quiet.check}` check is quiet, since it was marked wrong{where}. To turn it on again, {remedy}."


def _line(row: Row) -> Line:
    doubt = "If it was right after all, say `/fixtrail right` there."
    step = "If you know the fix, say `/fixtrail fixed-by` there." if row.outcome.mark else doubt
    return Line(row.thread.number, row.thread.title, row.outcome.why, step, row.outcome.comment_id)


def _missed_fixes(survey: Survey) -> list[int]:
    """List the issues that this week named a fix older than themselves, which their diagnosis did not cite."""
    store, missed = DiagnosisStore(survey.knowledge.database, survey.knowledge.repository.id), []
    for thread in survey.changed_issues if survey.store.has_diagnosed(survey.moment) else ():
        if (stored := store.get(thread.number)) is None or stored.created_at > survey.moment:
            continue
        fixes = merged_fixes(survey, thread.number)
        older = [fix for fix in fixes if (fix.merged_at or fix.named_at) < thread.created_at]
        if any(fix.named_at >= survey.week.start for fix in older) and all(
            stored.cited.isdisjoint(fix.pulls) for fix in older
        ):
            missed.append(thread.number)
    return missed
