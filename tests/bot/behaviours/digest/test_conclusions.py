"""Which stored diagnoses a digest reads, and which it makes anew."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bot.behaviours.digest import conclusions
from bot.behaviours.digest.build import build_digest
from bot.behaviours.digest.survey import Survey
from bot.behaviours.digest.week import week_to_show
from bot.behaviours.follow.store import DiagnosisStore
from bot.settings.repository import RepositorySettings
from tests.support.sample_project import report


@pytest.fixture
def diagnosed(monkeypatch):
    """The numbers of the issues that the digest diagnoses itself."""
    numbers, diagnose = [], conclusions.diagnose

    def noting(knowledge, question, *rest):
        numbers.append(question.number)
        return diagnose(knowledge, question, *rest)

    monkeypatch.setattr(conclusions, "diagnose", noting)
    return numbers


def digest_at(knowledge, moment):
    settings = RepositorySettings()
    return build_digest(Survey(knowledge, settings, week_to_show(None, settings.digest, moment), moment))


def test_stored_diagnoses_give_the_same_digest_as_new_ones(bot, tracker, diagnosed):
    bodies = report("1.0.0"), report("1.1.0", fixed=True), "tinyserve==1.1.0\n\nIt worked fine in 1.0.0."
    numbers = {tracker.open_issue(f"Trouble {n}", body, by=f"user-{n}").number for n, body in enumerate(bodies)}
    bot.work()
    knowledge, now = bot.workspace.knowledge(bot.stored(tracker)), datetime.now(UTC) + timedelta(minutes=1)
    from_stored = digest_at(knowledge, now)
    assert numbers.isdisjoint(diagnosed)
    assert {line.number for section in from_stored.sections for line in section.lines} >= numbers
    DiagnosisStore(knowledge.database, knowledge.repository.id).erase_text(numbers)
    assert digest_at(knowledge, now) == from_stored
    assert numbers <= set(diagnosed)


def test_a_diagnosis_is_made_anew_if_the_stored_one_is_later_or_of_other_text(bot, tracker, diagnosed):
    issue = tracker.open_issue("No start", report("1.0.0"))
    bot.work()
    knowledge = bot.workspace.knowledge(bot.stored(tracker))
    made_at = DiagnosisStore(knowledge.database, knowledge.repository.id).get(issue.number).updated_at
    thread, settings = knowledge.threads.get(issue.number), RepositorySettings()
    conclusions.Conclusions(knowledge, settings, made_at - timedelta(microseconds=1)).of_issue(thread)
    assert diagnosed == [issue.number]
    edited = replace(thread, body="It starts after all.")
    assert conclusions.Conclusions(knowledge, settings, made_at).of_issue(edited).verdict == "none"
