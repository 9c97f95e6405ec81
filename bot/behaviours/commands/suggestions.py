"""The reply to `diagnose` when nothing is sure: the dated build, the best leads, and suspects for a regression."""

from dataclasses import dataclass

from bot.behaviours.commands.call import Call
from bot.behaviours.commands.wording import in_language, name_of_build
from bot.behaviours.links import quiet_url
from bot.diagnosis.result import Diagnosis
from bot.render.templating import render
from index.code import evidence
from index.code.facts import Build
from index.search.match import Match

SHOWN = 3
_AT_THE_FAILURE = ("line", "function", "error_text", "file")
_IN_WORDS = ("keywords", "title", "similar_error", "meaning", "subject", "identifiers", "description")
# Searches rank whatever there is. With less in common than this, the best of it is no lead.
_FAINTEST = 0.05


@dataclass(frozen=True, slots=True)
class Suggestion:
    match: Match
    url: str
    likeness: str | None
    state: str
    """An issue's ending; `merged` or `open` for a pull request."""
    fixed_in: str | None = None


def unsure_reply(call: Call, diagnosis: Diagnosis, *, why: str | None) -> str:
    """`why` is `marked-wrong` or `same-as-issue` where there is a verdict that is not worth giving."""
    rejected = {each.subject for each in call.corrections() if each.kind == "wrong"}
    others = [m for m in diagnosis.matches if f"#{m.number}" not in rejected and m.number != call.thread.number]
    suspects = diagnosis.suspects[:SHOWN]
    best = sorted(filter(_likeness, others), key=lambda match: -match.confidence)[:SHOWN]
    return render(
        f"behaviours/commands/templates/unsure.{call.language}.md.j2",
        failure=diagnosis.report.failure,
        why=why,
        package=diagnosis.package,
        running=name_of_build(diagnosis.build, call.language),
        dating=in_language(_dating(diagnosis.build), call.language),
        leads=[_lead(call, match) for match in best],
        suspects=[_lead(call, match) for match in suspects],
    )


def _dating(build: Build) -> list[str]:
    """The stated version is named already, unless the traceback contradicts it."""
    named = evidence.stated_release(build.stated or "") if build.agreement != "contradicts" else None
    return [sentence for sentence in build.evidence if sentence != named]


def _lead(call: Call, match: Match) -> Suggestion:
    knowledge = call.context.knowledge
    # A plain link would leave a mention on a thread that may have nothing to do with this one.
    url = quiet_url(knowledge.repository, match.number, match.comment_id)
    if match.kind == "pull":
        pull = knowledge.threads.get(match.number)
        state = "merged" if pull is None or pull.merged_at else pull.state
        return Suggestion(match, url, _likeness(match), state)
    ending = knowledge.resolution(match.number)
    if ending is None or ending.ending != "fixed":
        return Suggestion(match, url, _likeness(match), ending.ending if ending else "open")
    return Suggestion(
        match, url, _likeness(match), "fixed", knowledge.codebase.status(ending.fixes[0].fix).first_release
    )


def _likeness(match: Match) -> str | None:
    signals = match.signals
    if signals.keys() & {"same_error", "generic_error", "quotes_error"}:
        return "error-elsewhere" if "other_stack" in signals else "error"
    if signals.keys() & _AT_THE_FAILURE:
        return "code"
    return "wording" if any(signals.get(name, 0) >= _FAINTEST for name in _IN_WORDS) else None
