import json

import pytest
from bs4 import BeautifulSoup
from typer.testing import CliRunner

from bot.cli.main import app
from bot.settings.file import parse_settings
from signatures.errors import FixtrailError
from tests.support.sample_project import FIX, ISSUE, NAME, build_history, register, report, resolved_thread
from tests.support.threads import MAINTAINER, day, event, issue, said


@pytest.fixture(autouse=True)
def _registered(workspace, tmp_path):
    repeat = issue(
        30,
        "<script>Again</script>",
        report(),
        said(MAINTAINER, "Duplicate of #7", 28),
        event("closed", MAINTAINER, 28),
        on=25,
    )
    register(workspace, build_history(tmp_path / "tinyserve"), [resolved_thread(), repeat])


def run(*arguments, stdin=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def records(*arguments):
    return [json.loads(line) for line in run(*arguments, "--json").splitlines()]


def test_each_input_gets_one_line_in_order(tmp_path):
    (tmp_path / "empty.md").write_text("")
    stored, empty = records("diagnose", NAME, 30, tmp_path / "empty.md")
    assert (stored["verdict"], stored["fix"]["pull"], stored["matches"][0]["number"]) == ("upgrade", FIX, ISSUE)
    assert (empty["verdict"], empty["fix"], empty["comment"]) == ("none", None, None)


def test_when_filed_uses_the_reports_own_date(tmp_path):
    file = tmp_path / "issue.json"
    file.write_text(json.dumps({"title": "Crash", "body": report(), "created_at": day(15).isoformat()}))
    assert records("diagnose", NAME, file, "--when-filed")[0]["verdict"] == "unreleased"


def test_explain_prints_the_finding_once_and_the_signals_on_request():
    printed = run("diagnose", NAME, "-", "--explain", stdin=report())
    assert printed.count("in tinyserve 1.1.0") == 1 and "Crash:" in printed and "same_stack" not in printed
    assert "same_stack" in run("diagnose", NAME, "-", "--signals", stdin=report())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([NAME, "999"], "no stored issue 999"),
        ([NAME, "-", "--when-filed"], "created_at"),
        (["example/unknown", "7"], "example/unknown"),
    ],
)
def test_mistakes_name_their_cause(arguments, cause):
    with pytest.raises(FixtrailError, match=cause):
        run("diagnose", *arguments, stdin=report())


def test_a_replay_sees_nothing_of_the_future():
    first, second = records("replay", NAME)
    assert (first["number"], first["verdict"], first["matches"]) == (ISSUE, "none", [])
    assert (second["number"], second["verdict"]) == (30, "upgrade")


def test_a_replays_totals_leave_out_maintainers_own_issues(workspace):
    workspace.knowledge(workspace.repositories.named(NAME)).threads.save(
        [issue(31, "Mine", report(), on=26, author=MAINTAINER)]
    )
    assert "Comments on 1 of 2 issues" in run("replay", NAME)


def test_the_replays_page_sets_each_comment_beside_the_real_ending(tmp_path):
    printed = run("replay", NAME, "--html", tmp_path / "replay.html")
    page = (tmp_path / "replay.html").read_text()
    assert "would have posted 1 comment: 1 proved right and 0 wrong." in " ".join(printed.split())
    assert "Fixed in tinyserve 1.1.0" in page
    assert "A duplicate of <a" in page and "a median of 3.0 days before" in page
    for text in ("from 2024-", "Its error is new", "No check has earned it", "Older checkpoints do not load</bdi></a>"):
        assert text in page
    assert "<script" not in page
    assert " src=" not in page


def test_a_replay_is_kept_as_a_record_and_ends_with_settings_that_load(workspace, tmp_path):
    assert "no comment yet" in run("record", NAME)
    workspace.knowledge(workspace.repositories.named(NAME)).threads.save(
        [issue(number, "Too", report(), said(MAINTAINER, "Fixed in #8.", 33), on=32) for number in (31, 32)]
    )
    run("replay", NAME, "--html", tmp_path / "replay.html")
    page = BeautifulSoup((tmp_path / "replay.html").read_text(), "html.parser")
    settings = parse_settings(page.main.find_all(recursive=False)[-1].text)
    assert settings.mode == "live" and [each for each, is_on in settings.diagnosis.checks.items() if is_on] == [
        "earlier-report"
    ]
    (found,) = records("record", NAME)
    assert found["checks"] == {"earlier-report": {"right": 3, "wrong": 0, "undecided": 0}}
    assert {week: tally["right"] for week, tally in found["weeks"].items()} == {"2024-01-29": 2, "2024-01-22": 1}
    assert "2 older ones are left out" in " ".join(run("record", NAME, "--last", 1, "--html", tmp_path / "r").split())


def test_a_replay_warns_where_git_and_comments_end_before_its_issues_do(workspace, tmp_path):
    late = issue(40, "Late", "[log](http://127.0.0.1:9/user-attachments/files/1/run.log)", on=400)
    workspace.knowledge(workspace.repositories.named(NAME)).threads.save([late])
    run("replay", NAME, "--html", tmp_path / "replay.html")
    page = (tmp_path / "replay.html").read_text()
    assert all(text in page for text in ("git history ends on", "stored comments end on", "--attachments"))
