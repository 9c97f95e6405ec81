"""Diagnoses each stored issue with only what existed when it was filed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.reading import question_about
from bot.diagnosis.result import Diagnosis
from bot.settings.repository import RepositorySettings
from index.knowledge import Knowledge
from index.threads.model import Thread


@dataclass(frozen=True, slots=True)
class Replayed:
    thread: Thread
    """As it stands today."""
    diagnosis: Diagnosis


def replay(knowledge: Knowledge, numbers: Sequence[int], settings: RepositorySettings) -> Iterator[Replayed]:
    for thread in knowledge.threads.each(numbers):
        filed = thread.created_at
        yield Replayed(thread, diagnose(knowledge, question_about(thread.as_of(filed)), settings, filed))
