"""The diagnoses that a digest rests on: the stored ones where they still hold, and else new ones."""

from collections.abc import Collection
from datetime import datetime

from bot.behaviours.follow.hashes import question_hash
from bot.behaviours.follow.store import DiagnosisStore, StoredDiagnosis
from bot.checks.question import Question
from bot.diagnosis.conclusion import Conclusion
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.reports import question_about
from bot.settings.repository import RepositorySettings
from index.knowledge import Knowledge
from index.threads.model import Thread


class Conclusions:
    def __init__(self, knowledge: Knowledge, settings: RepositorySettings, moment: datetime) -> None:
        self._knowledge, self._settings, self._moment = knowledge, settings, moment
        self._store = DiagnosisStore(knowledge.database, knowledge.repository.id)
        self._stored: dict[int, list[StoredDiagnosis]] = {}
        self._found: dict[Question, Conclusion] = {}

    def read_ahead(self, numbers: Collection[int]) -> None:
        """Read these issues' stored diagnoses in one query."""
        if unread := [number for number in numbers if number not in self._stored]:
            self._stored |= {number: [] for number in unread}
            for stored in self._store.about_each(unread):
                self._stored[stored.number].append(stored)

    def of_issue(self, thread: Thread) -> Conclusion:
        return self.of(thread.number, question_about(self._knowledge, thread))

    def of(self, number: int, question: Question) -> Conclusion:
        if question not in self._found:
            self._found[question] = self._stored_conclusion(number, question) or Conclusion.of(
                diagnose(self._knowledge, question, self._settings, self._moment)
            )
        return self._found[question]

    def last_stored(self, number: int) -> Conclusion | None:
        """Return what was last concluded of an issue's own report, without checking that it still holds."""
        self.read_ahead([number])
        timely = (each for each in self._stored[number] if not each.comment_id and each.updated_at <= self._moment)
        return next((each.conclusion for each in timely), None)

    def _stored_conclusion(self, number: int, question: Question) -> Conclusion | None:
        """One that was made after the digest's moment may rest on what came later, and is not used."""
        self.read_ahead([number])
        asked = question_hash(question)
        for stored in self._stored[number]:
            is_timely = stored.question_digest == asked and stored.updated_at <= self._moment
            if is_timely and not stored.is_overtaken(self._knowledge):
                return stored.conclusion
        return None
