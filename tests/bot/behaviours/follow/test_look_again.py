"""A change that answers an open report is told once, and nothing else breaks the silence."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.behaviours.follow.store import DiagnosisStore
from bot.diagnosis import diagnose
from bot.jobs import tasks
from tests.support.acme import crash, project, pyproject
from tests.support.threads import day
from tests.support.wheels import build_wheel

FLAG = "acme==1.0.0\n\n```\nacme: error: unrecognized arguments: --tool-parser json\n```"
CLI = 'parser.add_argument("--port")\n'
ADDED = {"acme/cli.py": CLI + 'parser.add_argument("--tool-parser")\n'}


@pytest.fixture
def history(tmp_path):
    return project(tmp_path / "acme", {"acme/cli.py": CLI}, needs=["hub"])


@pytest.fixture
def acme(github, bot, history):
    tracker = github.create_repository("example/acme", git=history.path, installed=False)
    github.clock.set(datetime.now(UTC) + timedelta(seconds=30))
    tracker.install()
    bot.work()
    return tracker


def test_the_push_and_the_release_are_each_told_once(bot, acme, history):
    issue, closed = (acme.open_issue("No such flag", FLAG) for _ in range(2))
    bot.work()
    closed.close()
    history.commit("Reword", {"README.md": "a"}, date=day(1))
    acme.push()
    bot.work()
    [comment] = bot.comments_on(issue)
    assert comment.startswith("**`--tool-parser` is not on the default branch either")
    history.commit("Parse tools (#50)", ADDED, date=day(2))
    for _ in range(2):
        acme.push()
        bot.work()
    comment, _news = bot.comments_on(issue)
    assert comment.startswith("**`--tool-parser` was added to acme by #50, and is in no release yet.**")
    history.tag("v1.1.0", date=day(3))
    acme.publish_release("v1.1.0")
    bot.work()
    assert [body[:38] for body in bot.comments_on(issue)[2:]] == ["**The fix is released in acme 1.1.0** "]
    assert len(bot.comments_on(closed)) == 1


@pytest.mark.parametrize("has_horizon", [True, False], ids=["today's row", "a row of 0.1.0"])
def test_a_better_fixtrail_is_no_reason_to_speak(bot, acme, history, monkeypatch, has_horizon):
    history.commit("Parse tools (#50)", ADDED, date=day(1))
    acme.push()
    with monkeypatch.context() as older:
        older.setattr(diagnose, "CHECKS", {})
        issue = acme.open_issue("No such flag", FLAG)
        bot.work()
    if not has_horizon:
        store = DiagnosisStore(bot.workspace.database, bot.stored(acme).id)
        stored = store.get(issue.number)
        del stored.evidence["horizon"]
        store.save(stored)
    history.commit("Reword", {"pyproject.toml": pyproject("acme", "hub>0")}, date=day(2))
    acme.push()
    bot.work()
    bot.run(tasks.REVISIT, acme)
    assert bot.comments_on(issue) == []


def test_an_awaited_release_of_a_dependency_is_announced_once(bot, acme, tmp_path):
    build_wheel(tmp_path / "wheels", "hub", "0.1.0", {"hub/__init__.py": "A = 1\n"})
    bot.workspace.repositories.add(acme.name, dependencies={"hub": str(tmp_path / "wheels")})
    error = "ImportError: cannot import name 'stream' from 'hub' (/venv/hub/__init__.py)"
    issue = acme.open_issue("No stream", crash(error, stated="acme==1.0.0 hub==0.1.0"))
    bot.work()
    assert bot.comments_on(issue) == []
    build_wheel(tmp_path / "wheels", "hub", "0.2.0", {"hub/__init__.py": "stream = 1\n"})
    for _ in range(2):
        bot.run(tasks.REVISIT, acme)
    [comment] = bot.comments_on(issue)
    assert comment.startswith("**`hub.stream` was added in hub 0.2.0.**")
