"""A change of model, in a running server."""

import numpy as np

from bot.server.events import recovery
from bot.server.queue.attempts import Attempts
from index.search.embedder import Embedder
from tests.support.queued_jobs import run_next
from tests.support.sample_project import ISSUE, report


class OneDirection(Embedder):
    def embed(self, texts):
        return np.ones((len(texts), 1), np.float32)


def test_vectors_are_remade_newest_first_while_new_issues_are_answered(bot, tracker, monkeypatch):
    numbers = [tracker.open_issue(f"Question {n}", "How does it work?").number for n in range(6)]
    bot.catch_up()
    bot.workspace.close()
    bot.workspace.embedder = OneDirection("new/model")
    monkeypatch.setattr(recovery, "VECTORS_PER_JOB", 1)
    recovery.sync(bot.service, bot.stored(tracker))
    documents, left_once_answered = bot.knowledge(tracker).documents, []
    assert [key.number for key in documents.unembedded("new/model")] == [ISSUE, *numbers[:-1]]
    fresh = tracker.open_issue("No start", report())
    while run_next(bot.workspace.database, bot.running.jobs, Attempts(bot.running.run, retry_seconds=3600).make):
        if bot.comments_on(fresh):
            left_once_answered.append(len(documents.unembedded("new/model")))
    assert left_once_answered[0] > 0
    assert left_once_answered[-1] == 0
