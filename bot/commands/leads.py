"""The reply to `diagnose` when nothing is sure: the dated build, the best leads, and suspects for a regression."""

from dataclasses import dataclass

from bot.commands.call import Call
from bot.commands.wording import in_language, name_of_build
from bot.diagnosis.result import Diagnosis
from bot.templating import render
from index.search.match import Match

SHOWN = 3
_AT_THE_FAILURE = ("line", "function", "error_text", "file")


@dataclass(frozen=True, slots=True)
class Lead:
    match: Match
    url: str
    likeness: str
    state: str
    """An issue's ending; `merged` or `open` for a pull request."""
    fixed_in: str | None = None


def unsure_reply(call: Call, diagnosis: Diagnosis) -> str:
    rejected = {each.subject for each in call.corrections() if each.kind == "wrong"}
    others = [m for m in diagnosis.matches if f"#{m.number}" not in rejected and m.number != call.thread.number]
    suspects = diagnosis.suspects[:SHOWN]
    best = sorted(others, key=lambda match: -match.confidence)[:SHOWN]
    return render(
        f"commands/templates/unsure.{call.language}.md.j2",
        failure=diagnosis.report.failure,
        was_marked_wrong=diagnosis.comment is not None,
        package=diagnosis.package,
        running=name_of_build(diagnosis.build, call.language),
        dating=in_language(diagnosis.build.evidence if diagnosis.build.frames_checked else (), call.language),
        leads=[_lead(call, match) for match in best],
        suspects=[_lead(call, match) for match in suspects],
    )


def _lead(call: Call, match: Match) -> Lead:
    knowledge = call.context.knowledge
    # A plain link would leave a mention on a thread that may have nothing to do with this one.
    url = call.context.url_of(match.number, match.comment_id).replace("//github.com/", "//redirect.github.com/", 1)
    if match.kind == "pull":
        pull = knowledge.threads.get(match.number)
        state = "merged" if pull is None or pull.merged_at else pull.state
        return Lead(match, url, _likeness(match), state)
    ending = knowledge.resolution(match.number)
    if ending is None or ending.ending != "fixed":
        return Lead(match, url, _likeness(match), ending.ending if ending else "open")
    return Lead(match, url, _likeness(match), "fixed", knowledge.codebase.status(ending.fixes[0].fix).first_release)


def _likeness(match: Match) -> str:
    signals = match.signals
    if signals.keys() & {"same_error", "generic_error", "quotes_error"}:
        return "error-elsewhere" if "other_stack" in signals else "error"
    return "code" if signals.keys() & _AT_THE_FAILURE else "wording"
