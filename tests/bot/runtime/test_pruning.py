"""What is kept of old jobs and deliveries."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.jobs.deliveries import Delivery
from bot.runtime.pruning import prune
from bot.runtime.service import Service
from bot.store.tables.commands import commands
from bot.store.tables.jobs import jobs


@pytest.fixture
def service(workspace_on_each_database):
    return Service(workspace_on_each_database)


def test_finished_and_abandoned_work_goes_and_what_is_owed_stays(service):
    aged = [("done", 7), ("done", 9), ("set-aside", 29), ("set-aside", 31), ("waiting", 99)]
    guids = [f"{state} {days}" for state, days in aged]
    for guid, (state, days) in zip(guids, aged, strict=True):
        moment = datetime.now(UTC) - timedelta(days=days)
        service.deliveries.add(Delivery(guid, "issues", b"{}", received_at=moment))
        with service.workspace.database.write() as connection:
            connection.execute(jobs.update().where(jobs.c.argument == guid).values(state=state, due_at=moment))
    prune(service)
    assert [guid for guid in guids if service.deliveries.has(guid)] == ["done 7", "set-aside 29", "waiting 99"]
    assert service.jobs.counts() == {"done": 1, "set-aside": 1, "waiting": 1}


def test_old_commands_go(service):
    repository = service.workspace.repositories.add("example/acme")
    row = {"repository_id": repository.id, "number": 1, "line_digest": "", "login": "a", "fate": "done"}
    rows = [row | {"comment_id": days, "given_at": datetime.now(UTC) - timedelta(days=days)} for days in (89, 91)]
    with service.workspace.database.write() as connection:
        connection.execute(commands.insert(), rows)
    prune(service)
    with service.workspace.database.read() as connection:
        assert [each.comment_id for each in connection.execute(commands.select())] == [89]
