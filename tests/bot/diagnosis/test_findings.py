"""How the checks' findings become one diagnosis."""

import pytest

from bot.checks.finding import Finding
from bot.checks.question import Question
from bot.diagnosis.diagnose import CHECKS, diagnose
from bot.render.wording import Wording
from bot.settings.repository import RepositorySettings
from index.threads.model import Correction
from signatures.errors import FixtrailError
from tests.support.sample_project import FIX, ISSUE, build_history, register, report
from tests.support.threads import day


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return build_history(tmp_path_factory.mktemp("history") / "tinyserve")


@pytest.fixture
def knowledge(workspace, history):
    return register(workspace, history)


def ask(knowledge, body, title="It does not start", **settings):
    chosen = RepositorySettings.model_validate({"diagnosis": settings})
    return diagnose(knowledge, Question(title, body, 20), chosen, day(25))


def explaining(monkeypatch, *names, step="change", **fields):
    for name in names:
        text = Wording("bot.checks.stock_reply")("has-reply", name=name)
        finding = Finding(check=name, verdict="explained", subject="it", text=text, next_step=step, **fields)
        monkeypatch.setitem(CHECKS, name, lambda _, finding=finding: [finding])


def failing(error):
    def check(_):
        raise error

    return check


def test_the_json_lists_the_finding(knowledge):
    [finding] = ask(knowledge, report()).to_json()["findings"]
    assert [finding[name] for name in ("check", "issue", "pull", "release")] == ["earlier-report", ISSUE, FIX, "1.1.0"]


def test_what_is_missing_is_listed_and_is_no_comment(knowledge):
    found = ask(knowledge, "![it](shot.png)", "Error on start")
    assert (found.verdict, found.comment) == ("none", None)
    assert [(finding.check, finding.subject) for finding in found.findings] == [("missing", "screenshot")]


def test_a_comment_has_the_headline_and_two_more_findings(knowledge, monkeypatch):
    explaining(monkeypatch, "first", "second", "third")
    found = ask(knowledge, report())
    assert [finding.check for finding in found.findings] == ["earlier-report", "first", "second"]
    assert "`second`" in found.comment
    assert "`third`" not in found.comment


def test_a_fact_with_no_next_step_is_a_lead_and_no_comment(knowledge, monkeypatch):
    explaining(monkeypatch, "bare", step=None)
    found = ask(knowledge, "").to_json()
    assert (found["verdict"], found["comment"], found["findings"]) == ("none", None, [])
    assert [lead["check"] for lead in found["leads"]] == ["bare"]
    assert found["reasons"][0].endswith("That gives the reporter nothing to do.")


def test_a_replacement_is_a_next_step_and_outranks_a_bare_fact(knowledge, monkeypatch):
    explaining(monkeypatch, "bare", step=None)
    explaining(monkeypatch, "renamed", step=None, replacement="acme.load")
    assert ask(knowledge, "").to_json()["findings"][0]["replacement"] == "acme.load"


def test_wrong_rejects_one_finding_alone(knowledge, monkeypatch):
    explaining(monkeypatch, "first", "second")
    [key] = ask(knowledge, "").keys
    knowledge.corrections.add(Correction(20, "wrong", key, "ada", True, day(24)))
    assert [finding.check for finding in ask(knowledge, "").findings] == ["second"]


def test_a_check_can_be_turned_off(knowledge):
    assert ask(knowledge, report(), checks={"earlier-report": False, "fixing-change": False}).verdict == "none"


@pytest.mark.expects_failing_check
def test_a_bug_loses_only_its_own_check(knowledge, monkeypatch):
    monkeypatch.setitem(CHECKS, "broken", failing(KeyError("private")))
    assert ask(knowledge, report()).verdict == "upgrade"
    assert ask(knowledge, "").reasons == ("The broken check failed with KeyError.",)


def test_an_outage_fails_the_diagnosis(knowledge, monkeypatch):
    monkeypatch.setitem(CHECKS, "broken", failing(FixtrailError("git is gone")))
    with pytest.raises(FixtrailError):
        ask(knowledge, report())
