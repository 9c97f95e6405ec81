"""Bots that only look like a running stale bot, and settings that the stale bot itself misreads."""

import pytest

from bot.behaviours.stale.guard import SWEEP
from bot.behaviours.stale.policies.advice import advice_for
from bot.behaviours.stale.policies.detect import detect
from bot.settings.stale import StaleSettings
from tests.bot.behaviours.stale.stale_bots import LOGIN, ActionsStale

EXEMPTING = ActionsStale(10, 5, exempt=("keep-open",))
WORKFLOW = """\
on: {{schedule: [{{cron: "0 1 * * *"}}]}}
jobs:
  stale:
    steps:
      - uses: actions/stale@v9
        with:
          {}
"""


def policy_with(line):
    files = {".github/workflows/stale.yml": WORKFLOW.format(line)}
    return detect(files, files.get).policies[0]


@pytest.mark.parametrize("how", ["pull request", "commit", "unlinked in the timeline"])
def test_an_issue_that_a_merge_bot_closed_with_its_fix_stays_closed(simulate, how):
    world = simulate(EXEMPTING, files={})
    issue = world.report()
    pull = world.repository.open_pull("Mend it", f"Fixes #{issue.number}" if how != "commit" else "")
    world.settle()
    world.clock.advance(days=8)
    if how != "pull request":
        issue.close("mergify[bot]", commit="a" * 40 if how == "commit" else None)
    world.bot.github.webhooks.flush()
    pull.merge(by="mergify[bot]")
    world.settle()
    assert (issue.state, world.writes_on(issue)) == ("closed", [])


def test_a_bot_that_does_not_run_sets_off_no_hold(simulate):
    world = simulate(EXEMPTING)
    issue = world.report()
    world.clock.advance(days=200)
    world.bot.run(SWEEP, world.repository)
    assert issue.labels == []


def test_a_recent_mark_shows_that_the_bot_runs(simulate):
    world = simulate(EXEMPTING)
    issue, question = world.report(), world.report("How do I start it?", "Please tell me.")
    world.clock.advance(days=200)
    question.label("stale", by=LOGIN)
    world.settle()
    world.bot.run(SWEEP, world.repository)
    assert issue.labels == ["keep-open"]


def test_a_hold_lapses_where_no_digest_can_announce_it(simulate):
    world = simulate(EXEMPTING, settings="stale: {lapse_days: 20}\ndigest: {enabled: false}")
    issue = world.report()
    world.pass_days(32, step=8)
    assert world.writes_on(issue) == ["labeled keep-open", "unlabeled keep-open"]


@pytest.mark.parametrize(
    "written",
    [
        "|\n            keep-open\n            pinned",
        "|\n            - keep-open\n            - pinned",
        """'"keep-open","pinned"'""",
        """'["keep-open", "pinned"]'""",
        "[keep-open, pinned]",
    ],
)
def test_a_list_that_the_stale_bot_cannot_read_gets_a_warning_and_no_label(written):
    policy = policy_with(f"exempt-issue-labels: {written}")
    assert policy.exempt_labels == ()
    assert advice_for(policy, StaleSettings()).endswith("Write: exempt-issue-labels: 'keep-open,pinned'")


def test_a_list_with_commas_may_span_lines_and_hold_apostrophes():
    policy = policy_with("exempt-issue-labels: |\n            keep-open,\n            won't fix")
    assert (policy.exempt_labels, policy.unhonoured_labels) == (("keep-open", "won't fix"), ())


def test_half_a_day_of_grace_is_none():
    assert policy_with("days-before-close: 0.5").grace_days == 0
