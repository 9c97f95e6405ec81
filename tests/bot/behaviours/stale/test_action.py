"""The guard in the Action, which has no memory and writes as the same account as the stale bot."""

import pytest

from tests.bot.behaviours.stale.simulation import ANSWER, QUESTION, was_ever_closed
from tests.bot.behaviours.stale.stale_bots import FAREWELL, LOGIN, POLICIES, ActionsStale

EXEMPTING = ActionsStale(10, 5, exempt=("keep-open",))
SCRIPT = POLICIES["transformers"]


@pytest.mark.parametrize(
    ("policy", "days", "step", "writes"),
    [
        ("vllm", 132, 44, ["labeled keep-open"]),
        ("lmdeploy", 16, 8, ["unlabeled awaiting response", "unlabeled Stale"]),
        ("llama.cpp", 64, 16, ["unlabeled stale"] * 2),
        ("sglang", 116, 58, ["commented"] * 2),
        ("transformers", 66, 22, ["labeled wip"]),
    ],
)
def test_no_held_issue_is_closed(simulate_action, policy, days, step, writes):
    world = simulate_action(POLICIES[policy], settings="stale: {hold_label: wip}" if policy == "transformers" else "")
    issue = world.report()
    issue.comment(QUESTION, by="maintainer")
    issue.label("awaiting response")
    world.clock.advance(minutes=1)
    issue.comment(ANSWER)
    world.pass_days(days, step=step)

    assert (was_ever_closed(issue), world.writes_on(issue)) == (False, writes)


def test_no_comment_is_posted_that_a_script_would_close_on_and_the_summary_says_why(simulate_action):
    world = simulate_action(SCRIPT)
    asked, warned = world.report("[Feature] A sampler"), world.report()
    world.say(asked, "/fixtrail help")
    world.pass_days(24, step=24)

    assert (world.writes_on(asked), world.writes_on(warned)) == ([], [])
    assert "names no label that it skips" in world.summaries


def test_an_exempt_label_goes_on_before_a_comment_and_stays_until_a_person_speaks(simulate_action):
    world = simulate_action(SCRIPT, settings="stale: {hold_label: wip}")
    issue = world.report("[Feature] A sampler")
    world.say(issue, "/fixtrail help")
    world.pass_days(40, step=20)
    assert (issue.state, world.writes_on(issue)) == ("open", ["labeled wip", "commented"])

    world.say(issue, "Thanks.")
    assert issue.labels == []


def test_a_comment_is_withheld_where_github_refuses_the_label_or_a_person_removed_it(simulate_action):
    world = simulate_action(SCRIPT, settings="stale: {hold_label: wip}")
    refused, released = world.report(), world.report()
    released.label("wip")
    released.unlabel("wip")
    world.github.faults.fail("POST", "/labels$", status=422, message="Validation Failed", times=10)
    refused.comment("/fixtrail help")
    world.say(released, "/fixtrail help")

    assert (world.writes_on(refused), world.writes_on(released)) == ([], [])


def test_a_hold_is_lifted_when_the_turn_passes_but_another_workflows_label_is_left(simulate_action):
    world = simulate_action(EXEMPTING)
    ours, theirs = world.report(), world.report()
    theirs.label("keep-open", by=LOGIN)
    world.pass_days(8, step=8)
    theirs.comment(QUESTION, by="maintainer")
    world.say(ours, QUESTION, by="maintainer")

    assert (world.writes_on(ours), theirs.labels) == (["labeled keep-open", "unlabeled keep-open"], ["keep-open"])


def test_a_hold_lapses_a_week_after_its_notice_and_each_digest_appears_once(simulate_action):
    world = simulate_action(EXEMPTING, settings="stale: {lapse_days: 5}\ndigest: {enabled: true}")
    issue = world.report()
    world.pass_days(8, step=8)
    world.pass_days(8, step=8)
    world.pass_days(6, step=6)
    assert issue.labels == ["keep-open"]

    world.pass_days(2, step=2)
    world.settle()
    [standing] = [each for each in world.repository.issues.values() if each.title == "Weekly digest"]
    weeks = [comment.body.split("\n")[2] for comment in standing.comments if "fixtrail:digest" in comment.body]
    assert world.writes_on(issue) == ["labeled keep-open", "unlabeled keep-open"]
    assert len(weeks) == len(set(weeks)) >= 2


def test_it_gives_up_on_a_bot_that_closes_again_at_once(simulate_action):
    world = simulate_action(ActionsStale(10, 5))
    issue = world.report()
    for _ in range(2):
        world.clock.advance(days=1)
        issue.comment(FAREWELL, by=LOGIN)
        issue.close(LOGIN, reason="not_planned")
        world.settle()

    assert (issue.state, world.writes_on(issue)) == ("closed", ["reopened", "commented"])


def test_a_deleted_comment_is_not_posted_again(simulate_action):
    world = simulate_action(ActionsStale(10, 5, ignores_updates=True))
    issue = world.report()
    world.pass_days(11, step=11)
    assert world.writes_on(issue) == ["commented"]

    issue.comments[-1].delete()
    world.settle()
    assert world.writes_on(issue) == []
