"""Reading stale bots' configuration."""

import pytest
from pydantic import ValidationError

from bot.behaviours.stale.policies.advice import advice_for
from bot.behaviours.stale.policies.detect import describe_policies, detect, with_settings
from bot.settings.stale import StaleSettings
from tests.bot.behaviours.stale.stale_bots import POLICIES, WORKFLOW, WarnsByComment, actions_stale, workflow
from tests.support.threads import issue

BROKEN = ".github/workflows/broken.yml"


def read(files):
    return detect(files, files.get)


def only_policy(files):
    [policy] = read(files).policies
    return policy


@pytest.mark.parametrize(
    ("name", "summary"),
    [
        ("vllm", "labels 'stale' after 90 idle days, closes 30 days later; exempts 'keep-open'"),
        ("TensorRT-LLM", "labels 'stale' after 14 idle days, closes 14 days later; only with 'waiting for feedback'"),
        ("sglang", "closes unwarned after 60 idle days; exempts 'good first issue'"),
        ("transformers", "warns by comment after 23 idle days, closes 7 days later; exempts 'good first issue', "),
        ("diffusers", "never closes an issue"),
    ],
)
def test_each_kind_of_bot_is_read(name, summary):
    assert only_policy(POLICIES[name].files).summary().startswith(summary)


def test_a_script_may_keep_its_days_in_variables_and_label_what_it_warns():
    script = """
for item in project.get_issues():
    days_idle, days_since_creation = (now - item.updated_at).days, age(item)
    if days_since_creation >= 45:
        if last_speaker(item) == "github-actions[bot]" and days_idle > 5:
            item.edit(state="closed")
        elif days_idle > 20:
            item.create_comment("Stale.")
            item.add_to_labels("stale")
"""
    policy = only_policy(WarnsByComment().files | {"scripts/tidy.py": script})
    assert policy.summary() == "warns by comment after 20 idle days, closes 5 days later"


def test_a_checkouts_policy_is_described_with_what_the_action_needs():
    files = POLICIES["transformers"].files
    policy, advice = describe_policies(files, files.get)
    assert policy.startswith("scripts/tidy.py (script): warns by comment after 23 idle days")
    assert "the Action posts no comment until scripts/tidy.py has the line: SKIPPED_LABELS = [" in advice
    assert describe_policies([], files.get) == ["No stale bot was found."]


@pytest.mark.parametrize(
    "files",
    [
        {WORKFLOW: actions_stale(days_before_close=-1)},
        {WORKFLOW: actions_stale(debug_only=True)},
        {WORKFLOW: actions_stale().replace("schedule", "workflow_dispatch")},
        {WORKFLOW: workflow("run: pytest")},
    ],
)
def test_what_closes_no_issue_is_no_threat(files):
    found = read(files)
    assert found.problems == ()
    assert not any(policy.applies_to(issue(1)) for policy in found.policies)


def test_a_broken_file_is_named_and_the_others_are_still_read():
    found = read({BROKEN: "on: [schedule", WORKFLOW: actions_stale()})
    assert found.problems == (f"{BROKEN}: not valid YAML",)
    assert [policy.source for policy in found.policies] == [WORKFLOW]


def test_settings_state_what_only_a_run_of_the_workflow_knows():
    policy = only_policy({WORKFLOW: actions_stale(days_before_stale="${{ vars.DAYS }}")})
    assert policy.unread == ("days-before-stale",)
    assert with_settings((policy,), StaleSettings(policy={"idle_days": 21}))[0].idle_days == 21


def test_the_advised_line_makes_the_advice_needless():
    advice = advice_for(only_policy({WORKFLOW: actions_stale(exempt_issue_labels="bug")}), StaleSettings())
    key, value = advice.partition("has the line: ")[2].split(": ")
    mended = only_policy({WORKFLOW: actions_stale(**{key: value})})
    assert mended.exempt_labels == ("bug", "keep-open")
    assert advice_for(mended, StaleSettings()) is None


def test_a_label_that_invites_contributors_is_refused_as_the_hold():
    with pytest.raises(ValidationError, match="invites contributors"):
        StaleSettings(hold_label="good first issue")
