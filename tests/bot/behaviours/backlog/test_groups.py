"""`backlog`: the groups, the filters, and each way of showing them."""

import json
import subprocess
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from index.threads.model import Actor
from tests.support import sample_project
from tests.support.sample_project import NAME, report
from tests.support.threads import MAINTAINER, REPORTER, event, issue, said

OTHER = report("1.1.0", fixed=True).replace(sample_project.ERROR, "ValueError: the adapter rank_pattern is ragged")
GATED = "```\nOSError: [Errno 28] No space left on device\n```"


@pytest.fixture(autouse=True)
def tracker(workspace, tmp_path):
    works = said(MAINTAINER, "Try `--eager`.", 31), said(REPORTER, "Works now, thanks!", 32)
    threads = [
        sample_project.resolved_thread(),
        issue(10, "No start", report(), on=8, author=Actor("early")),
        issue(11, "Slow tokens", "Each takes a second.", *works, on=30),
        replace(issue(12, "Ragged <b>adapter</b>", OTHER, on=30, author=Actor("a")), labels=("LoRA",)),
        replace(issue(13, "Ragged adapter", OTHER, on=31, author=Actor("b")), labels=("LoRA",), assignees=("owner",)),
        issue(14, "Disk", GATED, on=30),
        issue(15, "Does not work", "Help.", on=30),
        issue(16, "Wrong numbers", "Sums are off by one.", said(Actor("c"), "Same here.", 33), on=30),
        issue(17, "Odd colours", "They look odd.", said(MAINTAINER, "Can you share a picture?", 31), on=30),
        issue(18, "Gone", "", event("closed", MAINTAINER, 40), on=5),
        issue(19, "Wrong order", "Results come backwards.", event("assigned", MAINTAINER, 36, name="sorter"), on=35),
        issue(20, "推理卡住了", "运行一段时间之后就卡住了。", said(MAINTAINER, "Which driver is that?", 2), on=1),
        issue(21, "Hangs", "It hangs.", said(Actor("d"), "Same here.", 2), said(MAINTAINER, "Which driver?", 3), on=1),
        issue(22, "Backwards", "Reversed.", said(MAINTAINER, "Duplicate of #19", 37), on=36),
        replace(issue(23, "Ragged again", OTHER, on=32, author=Actor("e")), labels=("bug", "stale")),
        issue(24, "Slower", "It worked in 1.0.0, and it is slow in 1.1.0.", on=34),
    ]
    sample_project.register(workspace, sample_project.build_history(tmp_path / "origin"), threads)


def run(*arguments, command="backlog"):
    result = CliRunner().invoke(app, [command, NAME, *arguments], catch_exceptions=False)
    return result.stdout


def listed(*arguments, command="backlog"):
    return [json.loads(line) for line in run("--json", *arguments, command=command).splitlines()]


def test_each_open_issue_is_in_its_group_and_the_most_affected_come_first():
    records = listed()
    assert [(each["number"], each["group"]) for each in records] == [
        *((10, "fixed"), (11, "fixed"), (13, "duplicate"), (23, "duplicate"), (22, "duplicate"), (14, "explained")),
        *((20, "missing"), (21, "missing"), (17, "missing"), (15, "missing")),
        *((24, "waiting"), (12, "waiting"), (16, "waiting"), (19, "waiting")),
    ]
    assert [each["original"] for each in records if each["group"] == "duplicate"] == [12, 12, 19]
    assert records[0]["reason"] == "Same failure as #7, fixed by #8 in 1.1.0."
    assert (records[2]["original"], records[2]["url"]) == (12, f"https://github.com/{NAME}/issues/13")


def test_a_row_says_what_to_do_since_when_and_for_whom():
    rows = {each["number"]: each for each in listed()}
    assert (rows[19]["step"], rows[19]["who"], rows[19]["assignees"]) == ("Give it a first answer.", *[["sorter"]] * 2)
    assert (rows[20]["since"][:10], rows[20]["who"]) == ("2024-01-03", ["maintainer"])
    assert rows[24]["regression"] == "Reportedly worked in 1.0.0 and fails in 1.1.0."
    # Not 21, which another user has too; not 17, which was asked last week; not 13, which nobody called a duplicate.
    assert sorted(number for number, row in rows.items() if row["closing"]) == [10, 11, 20, 22]


@pytest.mark.parametrize(
    "remarks",
    [
        [said(MAINTAINER, "Please check the section on memory at https://example.org/docs", 2)],
        [said(REPORTER, "I solved this by a restart.", 2), said(MAINTAINER, "Could you attach the log?", 3)],
        [said(MAINTAINER, "I can reproduce it.", 2), said(MAINTAINER, "Could you attach the log?", 3)],
    ],
)
def test_silence_after_an_answer_a_cure_or_a_confirmation_closes_nothing(workspace, remarks):
    asked = replace(issue(30, "It leaks", "Memory grows.", *remarks, on=1), labels=("memory",))
    workspace.knowledge(workspace.repositories.named(NAME)).threads.save([asked])
    assert [row["closing"] for row in listed("--label", "memory")] == [None]


def test_the_commands_reach_gh_as_they_are_written(tmp_path):
    (gh := tmp_path / "gh").write_text("#!/bin/sh\nprintf '%s\\n' \"$@\"\n")
    gh.chmod(0o755)
    given = {}
    for row in listed("--group", "closable"):
        shell = ["/bin/sh", "-c", row["closing"]["command"]]
        said = subprocess.run(shell, env={"PATH": str(tmp_path)}, capture_output=True, text=True, check=True).stdout
        *command, given[row["number"]], option, text = said.splitlines()
        assert (*command, option, text) == (
            "issue",
            "close",
            row["url"],
            "--reason",
            "--comment",
            row["closing"]["text"],
        )
    assert given == {10: "completed", 11: "completed", 20: "not planned", 22: "not planned"}
    assert "未再收到回复" in text


def test_a_filter_that_finds_nothing_says_why_and_a_filtered_page_says_so(tmp_path):
    assert "labelled “bugs”. Did you mean “bug”?" in run("--label", "bugs")
    run("--label", "bug", "--html", str(page := tmp_path / "backlog.html"))
    assert "Only the open issues that are labelled bug" in page.read_text()


@pytest.mark.parametrize("command", ["backlog", "stale"])
@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        (["--group", "fixed", "--group", "missing"], [10, 11, 15, 17, 20, 21]),
        (["--group", "regression"], [24]),
        (["--label", "bug ,  Stale"], [23]),
        (["--label", "lora"], [12, 13]),
        (["--label", "lora", "--assignee", "@Owner"], [13]),
        (["--label", "lora", "--assignee", "none"], [12]),
    ],
)
def test_filters(command, options, numbers):
    assert sorted(each["number"] for each in listed(*options, command=command)) == numbers


def test_as_of_a_day_it_knows_only_what_was_known_then():
    day_15 = sample_project.day(15).date().isoformat()
    assert {each["number"]: each["group"] for each in listed("--as-of", day_15)} == {
        10: "duplicate",
        18: "waiting",
        20: "missing",
        21: "missing",
    }


def test_the_terminal_and_the_page_put_duplicates_under_their_original(tmp_path):
    shown = run("--html", str(tmp_path / "backlog.html"))
    assert "Duplicates (3)\n  Of #12 Ragged <b>adapter</b>\n    #13 Ragged adapter" in shown
    page = (tmp_path / "backlog.html").read_text()
    assert "Ragged &lt;b&gt;adapter" in page and f'href="https://github.com/{NAME}/issues/8" ' in page


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--group", "fixd"], "choose among"), (["--as-of", "May"], "not a date"), (["--post"], "fixtrail sync")],
)
def test_mistakes_name_their_cause(options, cause):
    assert cause in str(CliRunner().invoke(app, ["backlog", NAME, *options]).exception)
