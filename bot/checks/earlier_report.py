"""`earlier-report`: earlier issues show the same failure. It cites their fix, else their answer, else an open one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.checks.earlier_report_text import answer_in, fix_in, open_in
from bot.checks.finding import Finding, Skipped
from bot.checks.inquiry import Inquiry
from bot.checks.repeats import TO_ADVICE, TO_FOLLOWING, TO_NAMING, TO_VERDICT, EarlierFix, Repeat, objection, repeats_of
from index.code.facts import Fix
from index.search.confidence import with_named_fix
from index.threads.resolution import STANDINGS

_MOST_FIXES_CHECKED = 5


def earlier_report(inquiry: Inquiry) -> Iterator[Finding | Skipped]:
    repeats = repeats_of(inquiry)
    proposed: dict[int, tuple[int, ...]] = {}
    has_fix = False
    for fix in _strongest_fixes(inquiry, repeats):
        repeat, check = fix.repeat, fix.check
        if check.open_pulls:
            proposed[repeat.match.number] = check.open_pulls
        if check.fix is None or check.verdict == "none":
            yield Skipped(_reason(repeat, check.reason))
        elif why := objection(TO_VERDICT, fix):
            yield Skipped(_reason(repeat, why))
        else:
            has_fix, match = True, with_named_fix(repeat.match, repeat.recent)
            finding = fix_in(inquiry, match, repeat.resolution, check.verdict, check.fix)
            yield replace(finding, reason=_reason(repeat, check.reason))
    if repeats and not has_fix:
        yield _without_fix(inquiry, repeats, proposed)


def _strongest_fixes(inquiry: Inquiry, repeats: Sequence[Repeat]) -> list[EarlierFix]:
    """Each fix once. A version that somebody mentioned counts only where no report names a change."""
    fixes = [
        EarlierFix(repeat, named)
        for repeat in repeats
        for named in (*repeat.resolution.fixes, *repeat.resolution.foreign_fixes)
        if _can_check(inquiry, named.fix)
    ]
    fixes = [fix for fix in fixes if not objection(TO_NAMING, fix)]
    fixes = [fix for fix in fixes if fix.named.is_change] or fixes
    fixes = [fix for fix in fixes if fix.named.is_vouched_for] or fixes
    distinct: dict[object, EarlierFix] = {}
    for each in sorted(fixes, key=lambda fix: bool(fix.repeat.resolution.duplicates)):
        fix = each.named.fix
        distinct.setdefault((fix.repository, fix.pulls, fix.commits) if each.named.is_change else fix, each)
    return list(distinct.values())[:_MOST_FIXES_CHECKED]


def _can_check(inquiry: Inquiry, fix: Fix) -> bool:
    if fix.repository:
        return inquiry.knowledge.packages.in_repository(fix.repository) is not None
    return inquiry.excluded.isdisjoint(fix.pulls)


def _without_fix(
    inquiry: Inquiry, repeats: Sequence[Repeat], proposed: dict[int, tuple[int, ...]]
) -> Finding | Skipped:
    """The best-attested answer; or else an open report, one with a proposed fix first."""
    answers = [(each, advice) for each in repeats if (advice := each.resolution.advice)]
    for repeat, advice in sorted(answers, key=lambda pair: STANDINGS.index(pair[1].standing)):
        if objection(TO_ADVICE, repeat):
            continue
        if repeat.is_open:
            return open_in(inquiry, repeat.match, repeat.resolution, proposed.get(repeat.match.number, ()), advice)
        return answer_in(inquiry, repeat.match, repeat.resolution, advice)
    for repeat in sorted(repeats, key=lambda each: each.match.number not in proposed):
        # Of two open reports, the later one is pointed to the earlier, and never the other way round.
        is_earlier = not inquiry.own_issue or repeat.resolution.number < inquiry.own_issue
        if (is_earlier or repeat.match.number in proposed) and not objection(TO_FOLLOWING, repeat):
            return open_in(inquiry, repeat.match, repeat.resolution, proposed.get(repeat.match.number, ()))
    best = repeats[0]
    why = objection(TO_ADVICE if best.resolution.advice else TO_FOLLOWING, best)
    return Skipped(_reason(best, why or "it is newer than this report"))


def _reason(repeat: Repeat, why: str) -> str:
    return f"#{repeat.match.number} matches; {why}."
