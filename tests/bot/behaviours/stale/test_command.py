"""`fixtrail stale`."""

import json
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from signatures.errors import FixtrailError
from tests.bot.behaviours.stale.stale_bots import POLICIES
from tests.support.git_repository import GitRepository
from tests.support.sample_project import NAME, register
from tests.support.threads import MAINTAINER, STALE_BOT, day, event, issue, said

PROMISE = said(MAINTAINER, "I'll look into it.", 1)
TIMED_OUT = said(STALE_BOT, "Closed as stale.", 120), event("closed", STALE_BOT, 120)


@pytest.fixture(autouse=True)
def _registered(workspace, tmp_path):
    history = GitRepository(tmp_path / "origin")
    history.commit("Start", POLICIES["vllm"].files)
    threads = [
        issue(1, "[red]Crash\x1b[2J", "", PROMISE),
        issue(2, "It hangs", "", said(MAINTAINER, "Which driver is it?", 1)),
        issue(3, "Wrong output", "", *TIMED_OUT, said(MAINTAINER, "Which model is it?", 130)),
        issue(4, "Slow start", "", said(MAINTAINER, "Which disk is it?", 1), event("closed", STALE_BOT, 120)),
        issue(5, "It leaks", "", event("closed", MAINTAINER, 120)),
    ]
    register(workspace, history, threads)


def run(*arguments):
    return CliRunner().invoke(app, ["stale", NAME, *arguments], catch_exceptions=False).stdout


def test_the_table_shows_the_policy_the_turn_and_the_action():
    shown = run()
    for part in ("labels 'stale' after 90 idle days", "[red]Crash", "a maintainer took it on", "add 'keep-open'"):
        assert part in shown
    assert "\x1b" not in shown
    assert "1 of 2. To act on now: 1." in shown


def test_json_keeps_the_order_given_and_links_the_deciding_comment():
    let_go, held = map(json.loads, run("--json", "2", "#1").splitlines())
    assert (let_go["waiting_on"], let_go["hold"], let_go["action"]) == ("reporter", False, None)
    assert (held["waiting_on"], held["hold"], held["action"]) == ("maintainers", True, "add 'keep-open'")
    assert held["reason"].endswith(f"/issues/1#issuecomment-{PROMISE.id}")


def test_an_issue_that_is_not_yet_due_shows_what_will_be_done(workspace):
    yesterday = (datetime.now(UTC) - day(1)).days
    workspace.knowledge(workspace.repositories.named(NAME)).threads.save([issue(6, "It crashes", on=yesterday)])

    assert json.loads(run("--json", "6"))["note"] == f"around {day(yesterday + 90):%Y-%m-%d}: add 'keep-open'"


def test_the_audit_judges_each_stale_closure_as_it_stood_then():
    assert [json.loads(line)["number"] for line in run("--closed", "--json").splitlines()] == [3]
    assert "did not fit: 1 of 2." in run("--closed")


@pytest.mark.parametrize(("given", "message"), [("x", "not an issue number"), ("99", "no stored issue 99")])
def test_a_wrong_number_is_named(given, message):
    with pytest.raises(FixtrailError, match=message):
        run(given)
