"""Words the findings of `earlier-report`, by how the matched issue ended."""

from bot.checks.finding import Finding, FoundFix
from bot.checks.fix_advice import how_to_get, names_of, news_of_fix, steps_behind
from bot.checks.inquiry import Inquiry
from bot.checks.resemblance import what_is_shared
from bot.render.markdown import quotation
from bot.render.wording import Message, Wording
from bot.verdicts import SpokenVerdict
from index.search.match import Match
from index.threads.resolution import Advice, Resolution, Source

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


def answer_in(inquiry: Inquiry, match: Match, resolution: Resolution, advice: Advice) -> Finding:
    settled = _advice(inquiry, resolution, advice)
    same = _say("reported", number=match.number, repeat=_repeat_of(match, resolution))
    return Finding(
        check=_CHECK,
        verdict="answered",
        text=_say("sentences", first=same, second=settled),
        paragraphs=[_say("headline", first=same, second=settled), _quote(advice)],
        steps=[what_is_shared(match, "")],
        reason=f"#{match.number} matches, and has an answer ({advice.standing}).",
        basis=match,
        resolution=resolution,
    )


def open_in(
    inquiry: Inquiry, match: Match, resolution: Resolution, open_pulls: tuple[int, ...], advice: Advice | None = None
) -> Finding:
    """Point to an open report. It never says that there is no fix, since none being found does not prove that."""
    same = _say("is-open", number=match.number, repeat=_repeat_of(match, resolution))
    follow = _say(
        "follow", number=resolution.number, proposed=_say("proposed", pulls=open_pulls) if open_pulls else None
    )
    suggestion = [_advice(inquiry, resolution, advice), _quote(advice)] if advice else []
    return Finding(
        check=_CHECK,
        verdict="known",
        next_step="follow",
        text=same,
        paragraphs=[_say("headline", first=same, second=follow), *suggestion],
        steps=[what_is_shared(match, "")],
        reason=f"#{match.number} matches; it names no fix that applies here.",
        open_pulls=open_pulls,
        basis=match,
        resolution=resolution,
    )


def _advice(inquiry: Inquiry, resolution: Resolution, advice: Advice) -> Message:
    return _say(advice.standing, link=_link(inquiry, resolution, advice.source))


def _quote(advice: Advice) -> str | None:
    """Only maintainers are quoted: anybody could plant a harmful command as the "solution" of their own issue."""
    return quotation(advice.words) if advice.source.role == "maintainer" else None


def _repeat_of(match: Match, resolution: Resolution) -> Message | None:
    return _say("a-repeat-of", number=resolution.number) if resolution.number != match.number else None


def _same_as(match: Match) -> Message:
    return _say("same-path" if "same_stack" in match.signals else "same-error", number=match.number)


def _link(inquiry: Inquiry, resolution: Resolution, source: Source | None) -> str:
    return inquiry.knowledge.repository.link(resolution.number, source.comment_id if source else None)
