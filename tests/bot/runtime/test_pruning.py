"""What is kept of old records."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.jobs.local import LocalQueue
from bot.runtime.pruning import prune_records
from bot.runtime.service import Service
from bot.store.tables.commands import commands


@pytest.fixture
def service(workspace_on_each_database):
    return Service(workspace_on_each_database, LocalQueue())


def test_old_commands_go(service):
    repository = service.workspace.repositories.add("example/acme")
    row = {"repository_id": repository.id, "number": 1, "line_digest": "", "login": "a", "fate": "done"}
    rows = [row | {"comment_id": days, "given_at": datetime.now(UTC) - timedelta(days=days)} for days in (89, 91)]
    with service.workspace.database.write() as connection:
        connection.execute(commands.insert(), rows)
    prune_records(service)
    with service.workspace.database.read() as connection:
        assert [each.comment_id for each in connection.execute(commands.select())] == [89]
