"""Words the findings of `earlier-report`, by how the matched issue ended."""

from bot.checks.finding import Finding, FoundFix
from bot.checks.fix_advice import how_to_get, names_of, news_of_fix, steps_behind
from bot.checks.inquiry import Inquiry
from bot.checks.resemblance import what_is_shared
from bot.render.wording import Message, Wording
from bot.verdicts import SpokenVerdict
from index.search.match import Match
from index.threads.resolution import Resolution, Source

_CHECK = "earlier-report"
_say = Wording(__name__)


def fix_in(inquiry: Inquiry, match: Match, resolution: Resolution, verdict: SpokenVerdict, fix: FoundFix) -> Finding:
    news, by, number = news_of_fix(inquiry, verdict, fix), names_of(fix), resolution.number
    names_release = verdict == "has-fix" and fix.names and fix.first_release
    same = _say(
        "same-and-fixed",
        same=_same_as(match),
        repeat=_say("a-repeat-of", number=number) if number != match.number else None,
        fixed=_say("fixed-by", by=by) if fix.names else _say("fixed-in", release=fix.first_release),
        released=_say("in-release", release=fix.first_release) if names_release else None,
    )
    steps = [what_is_shared(inquiry.report.failure, match, by)]
    if fix.named_by:
        link = _link(inquiry, resolution, fix.named_by)
        steps.append(_say(f"named-by-{fix.named_by.role}", by=by, number=number, link=link))
    return Finding(
        check=_CHECK,
        verdict=verdict,
        text=same,
        paragraphs=[news, how_to_get(inquiry, verdict, fix), same],
        steps=[*steps, *steps_behind(inquiry, fix)],
        fix=fix,
        basis=match,
        resolution=resolution,
    )


def answer_in(inquiry: Inquiry, match: Match, resolution: Resolution) -> Finding:
    key = resolution.ending if resolution.ending in ("upstream", "workaround") else "answered"
    link = _link(inquiry, resolution, resolution.source)
    text = _say(key, number=resolution.number, link=link, upstream=resolution.upstream)
    return Finding(
        check=_CHECK,
        verdict="answered",
        text=text,
        paragraphs=[text, _say("same", same=_same_as(match))],
        steps=[what_is_shared(inquiry.report.failure, match, "")],
        reason="it was settled without a code change",
        basis=match,
        resolution=resolution,
    )


def still_open(inquiry: Inquiry, match: Match, resolution: Resolution, open_pulls: tuple[int, ...]) -> Finding:
    timed_out = _say("timed-out") if resolution.ending == "timed-out" else None
    state = _say("proposed", pulls=open_pulls) if open_pulls else timed_out
    workaround = None
    if source := resolution.workaround:
        who = _say(source.role if source.role in ("maintainer", "reporter") else "another-user")
        workaround = _say("has-workaround", who=who, link=_link(inquiry, resolution, source))
    text = _say("known", number=resolution.number, state=state, workaround=workaround)
    return Finding(
        check=_CHECK,
        verdict="known",
        text=text,
        paragraphs=[text],
        steps=[what_is_shared(inquiry.report.failure, match, "")],
        reason="it has no merged fix",
        open_pulls=open_pulls,
        basis=match,
        resolution=resolution,
    )


def _same_as(match: Match) -> Message:
    return _say("same-path" if "same_stack" in match.signals else "same-error", number=match.number)


def _link(inquiry: Inquiry, resolution: Resolution, source: Source | None) -> str:
    return inquiry.knowledge.repository.link(resolution.number, source.comment_id if source else None)
