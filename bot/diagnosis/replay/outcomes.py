"""Sets each would-be comment beside how its thread really ended."""

import statistics
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from bot.diagnosis.replay.run import Replayed
from bot.diagnosis.replay.silences import Silence, silence_of
from bot.diagnosis.result import Diagnosis
from index.knowledge import Knowledge
from index.threads.resolution import Resolution
from index.threads.speech import own_words

_EXCERPT_CHARACTERS = 400


@dataclass(frozen=True, slots=True)
class ReplayResult:
    number: int
    title: str
    verdict: str
    comment: str
    ending: str
    """In words, such as "fixed by #12"."""
    excerpt: str
    """The comment that shows the ending."""
    link: str
    agrees: bool
    """The thread came to name the same fix or the same earlier issue."""
    days_to_answer: float | None


@dataclass(slots=True)
class Summary:
    verdicts: Counter[str] = field(default_factory=Counter)
    outcomes: list[ReplayResult] = field(default_factory=list)
    silences: list[Silence] = field(default_factory=list)
    days: list[datetime] = field(default_factory=list)
    """When each issue was filed."""

    def add(self, knowledge: Knowledge, replayed: Replayed) -> None:
        verdict = replayed.diagnosis.verdict if replayed.is_covered else "none"
        self.verdicts[verdict] += 1
        if verdict != "none":
            self.outcomes.append(_outcome(knowledge, replayed))
        else:
            self.silences.append(silence_of(replayed))
        self.days.append(replayed.thread.created_at)

    @property
    def silences_by_reason(self) -> dict[str, list[Silence]]:
        reasons = Counter(silence.why for silence in self.silences).most_common()
        return {why: [silence for silence in self.silences if silence.why == why] for why, _ in reasons}

    @property
    def near_misses(self) -> list[Silence]:
        return sorted((each for each in self.silences if each.near_miss), key=lambda each: -each.confidence)

    @property
    def by_verdict(self) -> dict[str, list[ReplayResult]]:
        spoken = [verdict for verdict, _ in self.verdicts.most_common() if verdict != "none"]
        return {verdict: [outcome for outcome in self.outcomes if outcome.verdict == verdict] for verdict in spoken}

    @property
    def agreeing(self) -> list[ReplayResult]:
        return [outcome for outcome in self.outcomes if outcome.agrees]

    @property
    def median_days_sooner(self) -> float | None:
        """Only where the thread came to the same answer: an early answer that differs saves nobody any time."""
        days = [outcome.days_to_answer for outcome in self.agreeing if outcome.days_to_answer is not None]
        return statistics.median(days) if days else None


def _outcome(knowledge: Knowledge, replayed: Replayed) -> ReplayResult:
    thread, diagnosis = replayed.thread, replayed.diagnosis
    own = knowledge.resolution(thread.number, follow_duplicates=False) or Resolution(thread.number, "open")
    source = own.source
    deciding = next((comment for comment in thread.comments if source and comment.id == source.comment_id), None)
    is_answer = source is not None and own.ending not in ("timed-out", "closed")
    return ReplayResult(
        number=thread.number,
        title=thread.title,
        verdict=diagnosis.verdict,
        comment=diagnosis.comment or "",
        ending=_in_words(own),
        excerpt=own_words(deciding.body)[:_EXCERPT_CHARACTERS] if deciding else "",
        link=knowledge.repository.link(thread.number, deciding.id if deciding else None),
        agrees=_agrees(diagnosis, own),
        days_to_answer=(source.created_at - thread.created_at).total_seconds() / 86_400
        if source and is_answer
        else None,
    )


def _agrees(diagnosis: Diagnosis, ending: Resolution) -> bool:
    fixes = [named.fix for named in ending.fixes]
    if diagnosis.verdict == "has-fix":
        return ending.duplicate_of in diagnosis.cited
    release = diagnosis.fix.first_release if diagnosis.fix else None
    named = {ending.duplicate_of, *(number for fix in fixes for number in fix.pulls)}
    return bool(named & diagnosis.cited) or (release is not None and any(fix.version == release for fix in fixes))


def _in_words(ending: Resolution) -> str:
    if ending.ending == "fixed":
        fix = ending.fixes[0].fix
        changes = [f"#{number}" for number in fix.pulls] or [commit[:9] for commit in fix.commits]
        return f"Fixed by {', '.join(changes)}" if changes else f"Fixed in {fix.version}"
    return {
        "duplicate": f"A repeat of #{ending.duplicate_of}",
        "answered": "Answered",
        "workaround": "Closed with a workaround",
        "upstream": f"Belongs upstream: {ending.upstream}",
        "declined": "Declined",
        "timed-out": "Closed for inactivity",
        "closed": "Closed with no reason given",
        "open": "Still open",
    }[ending.ending]
