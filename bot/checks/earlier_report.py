"""`earlier-report`: earlier issues show the same failure. Together they are one bug, with one best-known ending."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.checks.earlier_report_text import answer_in, fix_in, reported_in, reported_in_comment
from bot.checks.finding import Finding, Skipped
from bot.checks.fix_check import FixCheck, check_fix
from bot.checks.inquiry import Inquiry
from index.code.facts import Fix
from index.search.confidence import may_share_cause, with_named_fix
from index.search.generic import asserts_condition
from index.search.match import Match
from index.threads.references import find_references
from index.threads.resolution import NamedFix, Resolution

_MOST_FIXES_CHECKED = 5
_POINTER_MARGIN = 0.1


@dataclass(frozen=True, slots=True)
class _Repeat:
    match: Match
    """If it names a fix, its confidence counts that in."""
    resolution: Resolution
    is_worth_a_pointer: bool
    """Sure enough for "the same error was reported there", with no fix to count in."""
    is_sure: bool


def earlier_report(inquiry: Inquiry) -> Iterator[Finding | Skipped]:
    group = _same_bug(inquiry)
    checks = [(repeat, _check(inquiry, repeat, named)) for repeat, named in _strongest_fixes(inquiry, group)]
    for repeat, check in checks:
        reason = f"#{repeat.match.number} matches; {check.reason}."
        if check.fix is None or check.verdict == "none":
            yield Skipped(reason)
        else:
            yield replace(fix_in(inquiry, repeat.match, repeat.resolution, check.verdict, check.fix), reason=reason)
    if group and all(check.verdict == "none" for _, check in checks):
        proposed = {repeat.match.number: check.open_pulls for repeat, check in checks if check.open_pulls}
        yield _without_fix(inquiry, group, proposed)


def _same_bug(inquiry: Inquiry) -> list[_Repeat]:
    """The earlier issues that are likely enough to have this cause, best first."""
    threshold = inquiry.settings.diagnosis.confidence
    matches = [match for match in inquiry.similar.repeats if may_share_cause(match.signals)]
    # A bug that is still being reported is a live one, however old its first report.
    recent = max((match.signals.get("recent", 0) for match in matches if match.confidence >= threshold), default=0)
    lower = threshold - _POINTER_MARGIN
    matches = [match for match in matches if with_named_fix(match, recent).confidence >= lower]
    resolutions = inquiry.knowledge.resolutions([match.number for match in matches], inquiry.moment)
    group = []
    for match in matches:
        if (resolution := resolutions.get(match.number)) and resolution.number not in inquiry.excluded:
            weighed = with_named_fix(match, recent) if resolution.fixes or resolution.foreign_fixes else match
            group.append(
                _Repeat(weighed, resolution, _is_worth_a_pointer(match, threshold), weighed.confidence >= threshold)
            )
    return [repeat for repeat in group if repeat.is_sure or repeat.is_worth_a_pointer]


def _is_worth_a_pointer(match: Match, threshold: float) -> bool:
    """The pointer claims only what both texts show. A comment may be off its thread's topic, so it gets no margin."""
    if "same_author" in match.signals:
        return False
    return match.confidence >= (threshold if "in_comment" in match.signals else threshold - _POINTER_MARGIN)


def _strongest_fixes(inquiry: Inquiry, group: Sequence[_Repeat]) -> list[tuple[_Repeat, NamedFix]]:
    """Each fix once. A version that somebody mentioned counts only where no report names a change."""
    named = [
        (repeat, each)
        for repeat in group
        for each in (*repeat.resolution.fixes, *repeat.resolution.foreign_fixes)
        if repeat.is_sure and _can_check(inquiry, each.fix) and _came_after(inquiry, each, repeat.match)
    ]
    named = [pair for pair in named if pair[1].is_change] or named
    named = [pair for pair in named if pair[1].is_vouched_for] or named
    distinct: dict[object, tuple[_Repeat, NamedFix]] = {}
    for repeat, each in sorted(named, key=lambda pair: bool(pair[0].resolution.duplicates)):
        key = (each.fix.repository, each.fix.pulls, each.fix.commits) if each.is_change else each.fix
        distinct.setdefault(key, (repeat, each))
    return list(distinct.values())[:_MOST_FIXES_CHECKED]


def _can_check(inquiry: Inquiry, fix: Fix) -> bool:
    if fix.repository:
        return inquiry.knowledge.packages.in_repository(fix.repository) is not None
    return inquiry.excluded.isdisjoint(fix.pulls)


def _check(inquiry: Inquiry, repeat: _Repeat, named: NamedFix) -> FixCheck:
    check = check_fix(inquiry, named.fix, named.source)
    signals = repeat.match.signals
    if check.verdict == "none":
        return check
    if "other_setup" in signals and not _touches_own_frames(inquiry, named.fix):
        return FixCheck("none", "it came through another model or backend, and its fix is not in the shared code")
    if check.verdict == "has-fix" and not _shows_regression(inquiry, repeat.match, named):
        return FixCheck("none", "the running code has its fix, and the match is too weak to call this a regression")
    return check


def _shows_regression(inquiry: Inquiry, match: Match, named: NamedFix) -> bool:
    """A build that has the fix points to another bug. Only the same path through the fixed code outweighs that."""
    if "in_comment" in match.signals or not (named.is_vouched_for or named.confirmed):
        return False
    failure = inquiry.report.failure
    if failure and not any(frame.language == "python" for frame in failure.frames):
        return asserts_condition(failure.message)
    is_placed = inquiry.build.agreement in ("agrees", "traceback-only")
    return "same_stack" in match.signals and is_placed and _touches_own_frames(inquiry, named.fix)


def _touches_own_frames(inquiry: Inquiry, fix: Fix) -> bool:
    knowledge, failure = inquiry.knowledge, inquiry.report.failure
    own = {knowledge.codebase.repository_path(frame) for frame in (failure.frames if failure else ())}
    return bool(own & (knowledge.changes.paths(fix, inquiry.moment) or set()))


def _without_fix(inquiry: Inquiry, group: Sequence[_Repeat], proposed: dict[int, tuple[int, ...]]) -> Finding | Skipped:
    """Point to the report that has most to offer: a confirmed answer, a proposed fix, or else the best match."""
    question = inquiry.question
    text = "\n".join([question.title, question.body, *question.additions])
    cited = {each.number for each in find_references(text, inquiry.knowledge.repository.name) if not each.foreign}
    if known := next((each.match for each in group if cited & {each.match.number, each.resolution.number}), None):
        return Skipped(f"#{known.number} matches; the reporter cites it already.")
    usable = [each for each in group if each.is_worth_a_pointer and _is_earlier_or_helps(inquiry, each, proposed)]
    usable = [each for each in usable if "in_comment" not in each.match.signals] or usable
    if not usable:
        return Skipped(f"#{group[0].match.number} matches; it has nothing that would be news to the reporter.")
    best = max(usable, key=lambda each: (each.resolution.has_clear_answer, each.match.number in proposed))
    match, resolution, open_pulls = best.match, best.resolution, proposed.get(best.match.number, ())
    if "in_comment" in match.signals:
        return reported_in_comment(inquiry, match, resolution)
    # An answer is about one person's set-up, and a bare message can come from many.
    if best.is_sure and resolution.has_clear_answer and "same_site" in match.signals:
        return replace(answer_in(inquiry, match, resolution), open_pulls=open_pulls)
    return reported_in(inquiry, match, resolution, open_pulls)


def _is_earlier_or_helps(inquiry: Inquiry, repeat: _Repeat, proposed: dict[int, tuple[int, ...]]) -> bool:
    resolution = repeat.resolution
    helps = repeat.match.number in proposed or resolution.workaround is not None or resolution.has_clear_answer
    return helps or not inquiry.own_issue or resolution.number < inquiry.own_issue


def _came_after(inquiry: Inquiry, named: NamedFix, match: Match) -> bool:
    """Whether the fix was named after the matching comment. An earlier one says nothing of that comment's failure."""
    if match.comment_id is None:
        return True
    thread = inquiry.knowledge.threads.get(match.number, inquiry.moment)
    pasted = [c.created_at for c in (thread.comments if thread else ()) if c.id == match.comment_id]
    return bool(pasted) and named.source.created_at >= pasted[0]
