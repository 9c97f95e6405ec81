"""Diagnoses each stored issue with only what existed when it was filed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.reports import question_about, with_attached_logs
from bot.diagnosis.result import Diagnosis
from bot.settings.operator import OperatorSettings
from bot.settings.repository import RepositorySettings
from index.knowledge import Knowledge
from index.threads.model import Thread


@dataclass(frozen=True, slots=True)
class Replayed:
    thread: Thread
    """As it stands today."""
    diagnosis: Diagnosis
    is_covered: bool
    """False for the issues of bots and, by default, maintainers: the live bot leaves those alone."""


def replay(
    knowledge: Knowledge, numbers: Sequence[int], settings: RepositorySettings, online: OperatorSettings | None = None
) -> Iterator[Replayed]:
    """Attached logs are downloaded only with `online`."""
    maintainers = knowledge.maintainers()
    for thread in knowledge.threads.each(numbers):
        filed = thread.created_at
        question = question_about(knowledge, thread.as_of(filed))
        diagnosis = diagnose(knowledge, with_attached_logs(question, online) if online else question, settings, filed)
        yield Replayed(thread, diagnosis, settings.diagnosis.covers(thread.author, replace(maintainers, moment=filed)))
