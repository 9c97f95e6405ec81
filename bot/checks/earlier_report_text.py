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
        repeat=_repeat_of(match, resolution),
        fixed=_say("fixed-by", by=by)
        if fix.names
        else _say("fixed-in", release=" ".join(filter(None, [fix.package, fix.first_release]))),
        released=_say("in-release", release=fix.first_release) if names_release else None,
    )
    steps = [what_is_shared(match, by)]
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
    is_own = resolution.source is not None and resolution.source.role == "reporter"
    link = _link(inquiry, resolution, resolution.source)
    text = _say("solved-alone" if is_own else "confirmed-reply", number=resolution.number, link=link)
    return Finding(
        check=_CHECK,
        verdict="answered",
        text=text,
        paragraphs=[text, _say("same", same=_same_as(match), repeat=_repeat_of(match, resolution))],
        steps=[what_is_shared(match, "")],
        reason=f"#{match.number} matches; its reporter confirmed a solution.",
        basis=match,
        resolution=resolution,
    )


def reported_in(inquiry: Inquiry, match: Match, resolution: Resolution, open_pulls: tuple[int, ...]) -> Finding:
    """States only what the tracker shows. That no fix was found does not prove that there is none."""
    original = inquiry.knowledge.threads.get(resolution.number, inquiry.moment)
    is_open = original is not None and original.state == "open"
    state = _say("is-open" if is_open else "timed-out" if resolution.ending == "timed-out" else "is-closed")
    extras = [_say("proposed", pulls=open_pulls)] if open_pulls and is_open else []
    if source := resolution.workaround:
        extras.append(_say("has-workaround", who=_who(source), link=_link(inquiry, resolution, source)))
    if resolution.upstream and (source := resolution.source):
        link = _link(inquiry, resolution, source)
        extras.append(_say("upstream", who=_who(source), link=link, upstream=resolution.upstream))
    text = _say("known", number=match.number, repeat=_repeat_of(match, resolution), state=state, extras=extras)
    return Finding(
        check=_CHECK,
        verdict="known",
        text=text,
        paragraphs=[text],
        steps=[what_is_shared(match, "")],
        reason=f"#{match.number} matches; it names no fix that applies here.",
        open_pulls=open_pulls if is_open else (),
        basis=match,
        resolution=resolution,
    )


def reported_in_comment(inquiry: Inquiry, match: Match, resolution: Resolution) -> Finding:
    """How the thread ended is left out: that is about its first report."""
    link = inquiry.knowledge.repository.link(match.number, match.comment_id)
    text = _say("known-from-comment", number=match.number, link=link)
    return Finding(
        check=_CHECK,
        verdict="known",
        text=text,
        paragraphs=[text],
        steps=[what_is_shared(match, "")],
        reason=f"A comment on #{match.number} matches.",
        basis=match,
        resolution=resolution if resolution.number == match.number else None,
    )


def _who(source: Source) -> Message:
    return _say(source.role if source.role in ("maintainer", "reporter") else "another-user")


def _repeat_of(match: Match, resolution: Resolution) -> Message | None:
    return _say("a-repeat-of", number=resolution.number) if resolution.number != match.number else None


def _same_as(match: Match) -> Message:
    return _say("same-path" if "same_stack" in match.signals else "same-error", number=match.number)


def _link(inquiry: Inquiry, resolution: Resolution, source: Source | None) -> str:
    return inquiry.knowledge.repository.link(resolution.number, source.comment_id if source else None)
