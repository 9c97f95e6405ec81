"""Months under real projects' stale policies, through webhooks, the queue and the outbox."""

from datetime import timedelta
from itertools import pairwise

import pytest

from tests.bot.behaviours.stale.simulation import ANSWER, QUESTION, was_ever_closed
from tests.bot.behaviours.stale.stale_bots import POLICIES

WAITING_LABELS = {"lmdeploy": "awaiting response", "TensorRT-LLM": "waiting for feedback"}
# The days to play, those between runs, and all that the guard should do to an issue whose reporter has answered.
EXPECTED = {
    "vllm": (132, 11, ["labeled keep-open"]),
    "lmdeploy": (64, 8, ["unlabeled awaiting response"]),
    "llama.cpp": (96, 8, ["unlabeled stale"] * 3),
    "TensorRT-LLM": (64, 8, ["unlabeled waiting for feedback"]),
    "sglang": (123, 3, ["commented"] * 2),
    "transformers": (72, 4, ["commented"] * 2),
    "diffusers": (64, 8, []),
}


def ask(world, issue, policy):
    world.say(issue, QUESTION, by="maintainer")
    if policy in WAITING_LABELS:
        issue.label(WAITING_LABELS[policy])
        world.settle()


@pytest.mark.parametrize("policy", POLICIES)
def test_no_held_issue_is_closed_and_the_guard_acts_once_a_cycle(simulate, policy):
    world, (days, step, writes) = simulate(POLICIES[policy]), EXPECTED[policy]
    answered, abandoned = world.report(), world.report("The loader hangs")
    ask(world, answered, policy)
    ask(world, abandoned, policy)
    world.say(answered, ANSWER)

    world.pass_days(days, step=step)

    assert not was_ever_closed(answered)
    assert world.writes_on(answered) == writes
    gaps = [later - earlier for earlier, later in pairwise(world.interventions_on(answered))]
    assert len(gaps) == len(writes[1:])
    assert [gap for gap in gaps if gap < timedelta(days=world.stale_bot.idle - 3)] == []
    assert abandoned.state == ("open" if policy == "diffusers" else "closed")
    assert world.writes_on(abandoned) == []


def play_second_user_thread(world):
    """A fix is named, somebody else still fails, and a maintainer calls in a colleague. Days pass after each word."""
    issue = world.report("[Bug] The image encoder has no attribute 'tile'")
    world.say(issue, "This ought to be fixed by #40.", by="maintainer")
    world.say(issue, "I still get the same error on my server.", by="second-user")
    world.say(issue, "Have you put the change from #40 into your installed copy", by="maintainer")
    issue.label("awaiting response")
    for by, words, days in [
        ("second-user", "How would I do that? I only know pip", 0),
        ("maintainer", "You may upgrade to v0.5.3", 0),
        ("second-user", "$ pip list | grep engine\nengine 0.5.3", 8),
        ("second-user", "As I wrote, 0.5.3 is what I have", 12),
        ("maintainer", "@colleague could you help to reproduce this?", 20),
    ]:
        world.say(issue, words, by=by)
        world.pass_days(days, step=4)
    return issue


def test_a_thread_handed_to_a_colleague_is_never_closed(simulate):
    world = simulate(POLICIES["lmdeploy"])
    issue = play_second_user_thread(world)

    assert not was_ever_closed(issue)
    assert issue.labels == []
    assert world.bot.comments_on(issue) == []


def test_without_the_guard_that_thread_is_marked_three_times_and_closed(simulate):
    issue = play_second_user_thread(simulate(POLICIES["lmdeploy"], installed=False))

    assert [event.name for event in issue.events if event.kind == "labeled"].count("Stale") == 3
    assert issue.state == "closed"


def test_the_waiting_label_returns_when_the_reporter_is_asked_again_and_stays_silent(simulate):
    world = simulate(POLICIES["lmdeploy"])
    issue = world.report()
    ask(world, issue, "lmdeploy")
    world.say(issue, ANSWER)
    world.say(issue, "Which driver is that?", by="maintainer")
    world.pass_days(16, step=8)

    assert world.writes_on(issue) == ["unlabeled awaiting response", "labeled awaiting response"]
    assert issue.state == "closed"
