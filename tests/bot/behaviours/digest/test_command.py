"""`fixtrail digest`, and the page."""

import json
import re

import pytest
from typer.testing import CliRunner

from bot.behaviours.digest import charts
from bot.cli.main import app
from signatures.errors import FixtrailError
from tests.bot.behaviours.digest.support import crashes, survey_on, user
from tests.support.sample_project import NAME, report
from tests.support.threads import issue

TITLE = "<script>alert(1)</script> [bold]slow \x1b[31m regression"


@pytest.fixture
def knowledge(project):
    return project(
        issue(20, TITLE, "tinyserve==1.1.0", on=22, author=user(1)),
        issue(21, "No start", report("1.1.0"), on=23, author=user(2)),
        *crashes("KeyError: '<b>lm_head'", [21, 22]),
    )


def run(*arguments):
    return CliRunner().invoke(app, ["digest", NAME, *arguments], catch_exceptions=False)


def test_it_prints_text_or_one_json_object(knowledge):
    text = run("--week", "2024-01-28").stdout
    assert text.startswith(f"{NAME}, 22 to 28 January 2024\n4 new issues.")
    assert "[bold]slow" in text and "\x1b" not in text
    assert f"https://github.com/{NAME}/issues/20\n" in text
    found = json.loads(run("--week", "2024-01-22", "--json").stdout)
    assert (found["start"], found["end"]) == ("2024-01-22T00:00:00+00:00", "2024-01-29T00:00:00+00:00")
    assert [section["key"] for section in found["sections"]] == ["regressions", "rising", "waiting", "fixed"]
    assert all(line["url"] and line["next_step"] for section in found["sections"] for line in section["lines"])
    assert "### Possible regressions" in found["comment"]


def test_a_quiet_week_is_a_result_and_an_old_history_gets_a_hint(knowledge):
    assert "0 new issues. Nothing needs your attention." in run("--week", "2023-01-04").stdout
    assert "try --week 2024-01-24" in run().stderr


def test_bad_input_names_its_cause(without_git):
    without_git()
    for option, value, cause in (
        ("--week", "01/02/2024", "write it as YEAR-MONTH-DAY"),
        ("--week", "9999-12-31", "has not begun"),
        ("--week", "0001-01-01", "earlier than any tracker"),
        ("--html", "no/such/folder/digest.html", "not a file in a folder that exists"),
    ):
        with pytest.raises(FixtrailError, match=cause):
            run(option, value)


def test_the_page_needs_no_other_file_and_keeps_titles_as_text(knowledge, tmp_path):
    run("--week", "2024-01-22", "--html", str(tmp_path / "digest.html"))
    page = (tmp_path / "digest.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and not re.search(r"<script|<b>lm_head|\bsrc=|url\(|@import", page)
    assert page.count("<svg") > 3


def test_the_charts_count_people_by_week_and_trust_the_traceback_over_the_stated_version(knowledge):
    survey = survey_on(knowledge, 22)
    timeline = charts.timeline(survey)
    assert {series.number: series.counts[-4:] for series in timeline.series} == {100: (0, 0, 0, 2), 7: (1, 0, 0, 1)}
    assert [(mark.version, round(mark.place * 26 * 7)) for mark in timeline.marks] == [("1.1.0", 174), ("1.0.0", 155)]
    assert charts.versions(survey) == charts.Versions((("1.1.0", 1), ("1.0.0", 2)), unknown=2, latest="1.1.0")
