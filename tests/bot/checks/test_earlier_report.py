"""Reports of one bug are a group with one best-known ending, and only what a thread shows is said."""

import pytest

from bot.checks.question import Question
from bot.diagnosis.diagnose import UPGRADE_FAILED, diagnose
from bot.settings.repository import RepositorySettings
from index.threads.model import Actor
from tests.support.sample_project import FIX, ISSUE, build_history, register, report, resolved_thread
from tests.support.threads import MAINTAINER, day, issue, said


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return build_history(tmp_path_factory.mktemp("history") / "tinyserve")


def ask(knowledge, body=None, **fields):
    return diagnose(knowledge, Question("No start", body or report(), **fields), RepositorySettings(), day(28))


def repeat(number, *activity):
    return issue(number, "No start", report(), *activity, on=22, author=Actor(f"user-{number}"))


@pytest.mark.parametrize("count", [6, 40, 300])
def test_the_fix_is_named_however_many_open_repeats_there_are(workspace, history, count):
    found = ask(register(workspace, history, [resolved_thread(), *map(repeat, range(100, 100 + count))]))
    assert (found.verdict, found.fix.pulls) == ("upgrade", (FIX,))


def test_a_version_that_worked_for_somebody_does_not_displace_the_pull_request(workspace, history):
    cured = repeat(100, said(Actor("user-100"), "I upgraded to 1.1.0, works now.", 23))
    assert ask(register(workspace, history, [resolved_thread(), cured])).fix.pulls == (FIX,)


def test_an_upgrade_that_did_not_help_withdraws_the_advice(workspace, history):
    found = ask(register(workspace, history), additions=("I upgraded and still get the same error.",))
    assert (found.verdict, found.reasons) == ("none", (UPGRADE_FAILED,))


@pytest.mark.parametrize(
    "words",
    [
        "Is this fixed by #8?",
        "I don't think there is a fix in #8.",
        "We can look into it.",
        "Likely a duplicate of #3.",
    ],
)
def test_a_question_a_denial_or_a_guess_is_no_fix_and_no_answer(workspace, history, words):
    original = issue(3, "Another bug", "It is slow.", said(MAINTAINER, "Fixed in #8.", 2), on=1)
    found = ask(register(workspace, history, [original, repeat(100, said(MAINTAINER, words, 23))]))
    assert found.comment.startswith("**The same error was reported in #100**, which is open.")


def test_neither_a_cited_issue_nor_the_reporters_own_is_handed_back(workspace, history):
    knowledge = register(workspace, history, [repeat(100)])
    assert ask(knowledge).verdict == "known"
    assert ask(knowledge, report(words="Like #100.")).verdict == "none"
    assert ask(knowledge, author="user-100").verdict == "none"


def test_a_match_in_a_comment_says_so_and_nothing_of_the_threads_ending(workspace, history):
    thread = issue(ISSUE, "It is slow", "It takes a minute.", said(Actor("other"), report(), 22), on=5)
    assert ask(register(workspace, history, [thread])).comment.startswith(
        "**The same error was reported in [a comment]("
    )


def test_a_popular_bug_in_the_same_function_does_not_hide_this_one(workspace, history):
    other = report().replace("KeyError: 'rope_theta'", "TypeError: 'NoneType' object is not subscriptable")
    crowd = [issue(number, "Stops", other, on=22, author=Actor(f"user-{number}")) for number in range(100, 110)]
    assert ask(register(workspace, history, [resolved_thread(), *crowd])).verdict == "upgrade"
