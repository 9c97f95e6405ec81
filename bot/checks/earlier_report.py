"""`earlier-report`: an earlier issue shows the same failure, and the way it ended helps this reporter."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from bot.checks.earlier_report_text import answer_in, fix_in, still_open
from bot.checks.finding import Finding, Skipped
from bot.checks.fix_check import FixCheck, check_fix
from bot.checks.inquiry import Inquiry
from index.code.facts import Fix
from index.search.confidence import with_named_fix
from index.search.match import Match
from index.threads.resolution import NamedFix, Resolution, Source

_MOST_FOLLOWED = 5
_WORTH_LINKING_AFTER_TIMEOUT = timedelta(days=365)
# Below this, two stacks reach one crash through different models or backends.
_SAME_PATH = 0.85


def earlier_report(inquiry: Inquiry) -> Iterator[Finding | Skipped]:
    for match in inquiry.similar.issues[:_MOST_FOLLOWED]:
        for found in _follow(inquiry, match):
            yield replace(found, reason=f"#{match.number} matches; {found.reason}.")


def _follow(inquiry: Inquiry, match: Match) -> Iterator[Finding | Skipped]:
    """Yield a result for each fix named in the matched issue, or one for its ending; none below the threshold."""
    threshold, if_fixed = inquiry.settings.diagnosis.confidence, with_named_fix(match)
    if if_fixed.confidence < threshold:
        return
    resolution = inquiry.knowledge.resolution(match.number, inquiry.moment)
    if resolution is None or resolution.number in inquiry.excluded:
        return
    match = if_fixed if resolution.fixes else match
    if match.confidence < threshold:
        return
    open_pulls: list[int] = []
    is_fixed = False
    for named in resolution.fixes:
        if set(named.fix.pulls) & inquiry.excluded or not _came_after(inquiry, named.source, match):
            continue
        check = _check_named(inquiry, named, match)
        open_pulls += check.open_pulls
        is_fixed |= not check.open_pulls
        if check.fix is None or check.verdict == "none":
            yield Skipped(check.reason)
        else:
            yield replace(fix_in(inquiry, match, resolution, check.verdict, check.fix), reason=check.reason)
    if not is_fixed:
        yield _without_fix(inquiry, match, resolution, tuple(dict.fromkeys(open_pulls)))


def _check_named(inquiry: Inquiry, named: NamedFix, match: Match) -> FixCheck:
    check = check_fix(inquiry.knowledge, named.fix, named.source, inquiry.build, inquiry.moment)
    differs = "other_setup" in match.signals or match.signals.get("stack", 1) < _SAME_PATH
    if check.verdict != "none" and differs and not _touches_own_frames(inquiry, named.fix):
        return FixCheck("none", "it came through another model or backend, and its fix is not in the shared code")
    return check


def _touches_own_frames(inquiry: Inquiry, fix: Fix) -> bool:
    knowledge, failure = inquiry.knowledge, inquiry.report.failure
    own = {knowledge.codebase.repository_path(frame) for frame in (failure.frames if failure else ())}
    return bool(own & (knowledge.changes.paths(fix, inquiry.moment) or set()))


def _without_fix(
    inquiry: Inquiry, match: Match, resolution: Resolution, open_pulls: tuple[int, ...]
) -> Finding | Skipped:
    ending, source = resolution.ending, resolution.source
    if match.comment_id is not None:
        return Skipped("only a comment there shows this error")
    if "other_setup" in match.signals and "same_stack" not in match.signals:
        return Skipped("it came through another model, and no stack shows the same path")
    # An answer is about one person's set-up, and a bare message can come from many.
    if resolution.has_clear_answer and ("same_stack" in match.signals or "same_site" in match.signals):
        return replace(answer_in(inquiry, match, resolution), open_pulls=open_pulls)
    age = inquiry.now - source.created_at if source else timedelta(0)
    is_live = ending == "open" or (ending == "timed-out" and age < _WORTH_LINKING_AFTER_TIMEOUT)
    if inquiry.own_issue and resolution.number > inquiry.own_issue and not (open_pulls or resolution.workaround):
        return Skipped("it was reported after this one, and adds nothing")
    # A pull request that git does not show may still have closed the thread, under a subject without its number.
    if is_live or (open_pulls and not (ending == "fixed" and _is_closed(inquiry, resolution.number))):
        return still_open(inquiry, match, resolution, open_pulls)
    return Skipped(f"it ended as {ending}, with nothing to pass on")


def _is_closed(inquiry: Inquiry, number: int) -> bool:
    thread = inquiry.knowledge.threads.get(number, inquiry.moment)
    return thread is not None and thread.state == "closed"


def _came_after(inquiry: Inquiry, source: Source, match: Match) -> bool:
    """Whether the fix was named after the matching comment. An earlier one says nothing of that comment's failure."""
    if match.comment_id is None:
        return True
    thread = inquiry.knowledge.threads.get(match.number, inquiry.moment)
    pasted = [c.created_at for c in (thread.comments if thread else ()) if c.id == match.comment_id]
    return bool(pasted) and source.created_at >= pasted[0]
