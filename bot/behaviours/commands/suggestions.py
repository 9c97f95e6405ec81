"""The reply to `diagnose` when nothing is sure: the dated build, the best leads, and suspects for a regression."""

from bot.behaviours.commands.call import Call
from bot.behaviours.links import quiet_url
from bot.diagnosis.result import Diagnosis
from bot.render.evidence import each_told, name_of_build
from bot.render.wording import Message, Wording, paragraphs
from index.knowledge import Knowledge
from index.search.match import Match

SHOWN = 3
_AT_THE_FAILURE = ("line", "function", "error_text", "file")
_IN_WORDS = ("keywords", "title", "similar_error", "meaning", "subject")
# Searches rank whatever there is. With less in common than this, the best of it is no lead.
_FAINTEST = 0.05
_say = Wording(__name__)


def unsure_reply(call: Call, diagnosis: Diagnosis, *, why: str | None) -> str:
    """`why` is `marked-wrong` or `same-as-issue` where there is a verdict that is not worth giving."""
    knowledge, failure = call.context.knowledge, diagnosis.report.failure
    rejected = {each.subject for each in call.corrections() if each.kind == "wrong"}
    others = [m for m in diagnosis.matches if f"#{m.number}" not in rejected and m.number != call.thread.number]
    best = sorted(filter(_likeness, others), key=lambda match: -match.confidence)[:SHOWN]
    lists = {"leads": best, "suspects": diagnosis.suspects[:SHOWN]}
    if why is None and (failure is None or failure.is_wrapper):
        why = "wrapper" if failure else "no-error"
    parts = [
        _say(why or ("unsure" if any(lists.values()) else "nothing-like-it")),
        _build(diagnosis),
        *(_say(name, lines=[_line(knowledge, match) for match in found]) for name, found in lists.items() if found),
    ]
    return paragraphs(parts, call.language)


def _build(diagnosis: Diagnosis) -> Message:
    """The stated version is named once, unless the traceback contradicts it."""
    build, running = diagnosis.build, name_of_build(diagnosis.build)
    dating = each_told(e for e in build.evidence if e.kind != "stated-release" or build.agreement == "contradicts")
    named = _say("named", package=diagnosis.package, running=running) if running else None
    return _say("build", named=named, dating=dating) if named or dating else _say("no-build", package=diagnosis.package)


def _line(knowledge: Knowledge, match: Match) -> Message:
    # A plain link would leave a mention on a thread that may have nothing to do with this one.
    url = quiet_url(knowledge.repository, match.number, match.comment_id)
    notes = [*map(_say, filter(None, [_likeness(match)])), _state(knowledge, match)]
    return _say("line", kind=_say(match.kind), number=match.number, url=url, title=match.title, notes=notes)


def _state(knowledge: Knowledge, match: Match) -> Message:
    if match.kind == "pull":
        pull = knowledge.threads.get(match.number)
        return _say("merged" if pull is None or pull.merged_at else pull.state)
    ending = knowledge.resolution(match.number)
    if (
        ending
        and ending.ending == "fixed"
        and (release := knowledge.codebase.status(ending.fixes[0].fix).first_release)
    ):
        return _say("fixed-in", release=release)
    state = ending.ending if ending else "open"
    return _say("closed" if state in ("duplicate", "declined") else state)


def _likeness(match: Match) -> str | None:
    signals = match.signals
    if signals.keys() & {"same_error", "generic_error", "quotes_error"}:
        return "error-elsewhere" if "other_stack" in signals else "error"
    if signals.keys() & _AT_THE_FAILURE:
        return "code"
    return "wording" if any(signals.get(name, 0) >= _FAINTEST for name in _IN_WORDS) else None
