"""Why a replay stayed silent, and what it lacked."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.diagnosis.card.leads import reason_for
from bot.diagnosis.replay.run import Replayed
from index.knowledge import Knowledge
from index.store.activity import Activity

_NEAR_MISS = 0.5
_GAP_WORTH_A_WARNING = timedelta(days=30)


@dataclass(frozen=True, slots=True)
class Silence:
    number: int
    title: str
    why: str
    near_miss: str | None = None
    """Markdown: the match that fell short."""
    confidence: float = 0


def silence_of(replayed: Replayed) -> Silence:
    thread, diagnosis, why = replayed.thread, replayed.diagnosis, _why(replayed)
    best = max(diagnosis.matches, key=lambda match: match.confidence, default=None)
    if best is None or best.confidence < _NEAR_MISS:
        return Silence(thread.number, thread.title, why)
    near_miss = f"#{best.number}: {reason_for(best) or 'alike'}. {' '.join(diagnosis.reasons)}"
    return Silence(thread.number, thread.title, why, near_miss, best.confidence)


def _why(replayed: Replayed) -> str:
    diagnosis, failure = replayed.diagnosis, replayed.diagnosis.report.failure
    if any(lead.verdict for lead in diagnosis.leads):
        return "What is known gives the reporter no next step"
    if failure is None:
        return "It shows no error as text"
    if failure.is_wrapper:
        return "Its error only says that something else failed"
    if diagnosis.inquiry.similar.generic:
        return "Its error has many causes"
    if diagnosis.inquiry.similar.repeats:
        return "Its error was seen before, and may have another cause"
    return "Its error is new, and the code proves nothing about it"


def gaps(knowledge: Knowledge, first: datetime, last: datetime) -> list[str]:
    """What the live bot would have had in that period, and this replay did not. Markdown."""
    name, history, found = knowledge.repository.name, knowledge.codebase.history, []
    if history is None or not history.trunk:
        found.append(f"With no git history, most checks could not run. `fixtrail add {name} --git DIR` gives it.")
    elif last - (end := history.trunk[-1].date) > _GAP_WORTH_A_WARNING:
        found.append(f"The git history ends on {end:%Y-%m-%d}, so later issues were judged without their code.")
    elif (start := history.trunk[0].date) - first > _GAP_WORTH_A_WARNING:
        found.append(f"The git history begins on {start:%Y-%m-%d}, so earlier issues were judged without their code.")
    last_comment = Activity(knowledge.database, knowledge.repository.id).last_comment()
    if last_comment is None:
        found.append(f"No replies are stored, and most fixes are named in one. `fixtrail sync {name}` loads them.")
    elif last - last_comment > _GAP_WORTH_A_WARNING:
        found.append(f"The stored comments end on {last_comment:%Y-%m-%d}. `fixtrail sync {name}` loads the rest.")
    return found
