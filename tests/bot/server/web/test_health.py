"""Liveness and readiness."""

import threading

import pytest
import sqlalchemy as sa
from pydantic import SecretStr

from index.search import embedder
from index.store.documents import DocumentStore
from tests.support import sample_project
from tests.support.waiting import wait_until


def readiness(bot):
    answer = bot.http.get("/readyz")
    assert (answer.status_code == 200) == (answer.json()["status"] == "ready")
    return answer.json()


def test_a_server_that_only_receives_is_ready_until_it_stops(bot):
    assert readiness(bot) == {"status": "ready", "database": "ok", "worker": "off", "model": "off", "indexes": "off"}
    bot.running.stop()
    assert (readiness(bot)["status"], readiness(bot)["worker"]) == ("not ready", "stopping")


@pytest.mark.parametrize("loads", [True, False])
def test_it_is_alive_while_the_model_loads_and_ready_with_or_without_it(bot, monkeypatch, loads):
    may_load = threading.Event()

    def load_model(name):
        may_load.wait(60)
        if not loads:
            raise OSError("no such model")
        return object()

    monkeypatch.setattr(embedder, "_load_model", load_model)
    bot.workspace.embedder = embedder.Embedder("some/model")
    bot.running.warm_up.start()
    assert bot.http.get("/healthz").status_code == 200
    assert (readiness(bot)["status"], readiness(bot)["model"]) == ("not ready", "starting")
    may_load.set()
    wait_until(lambda: readiness(bot)["status"] == "ready")
    assert readiness(bot)["model"] == ("ok" if loads else "unavailable")


def test_it_is_not_ready_until_the_indexes_have_loaded(bot, monkeypatch):
    sample_project.register(bot.workspace, None)
    bot.workspace.settings.heartbeat_seconds = 0.01
    with monkeypatch.context() as broken:
        broken.setattr(DocumentStore, "changes_since", None)
        bot.running.warm_up.start()
        wait_until(lambda: readiness(bot)["indexes"] == "failing")
        assert readiness(bot)["status"] == "not ready"
    wait_until(lambda: readiness(bot)["status"] == "ready")


def test_without_its_database_it_is_alive_but_not_ready_and_takes_nothing(github, bot, tmp_path):
    bot.workspace.settings.metrics_token = SecretStr("token")
    bot.workspace.database.engine = sa.create_engine(f"sqlite:///{tmp_path}/unmounted/fixtrail.db")
    github.create_repository("acme/engine")
    assert [attempt.status for attempt in github.webhooks.attempts] == [503]
    assert (readiness(bot)["status"], readiness(bot)["database"]) == ("not ready", "failing")
    assert bot.http.get("/healthz").status_code == 200
    assert "fixtrail_database_up 0.0" in bot.http.get("/metrics", headers={"Authorization": "Bearer token"}).text
