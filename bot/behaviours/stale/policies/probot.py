"""Reads the `stale.yml` of probot's stale app."""

from bot.behaviours.stale.policies.policy import ANYONE, Policy
from bot.behaviours.stale.policies.values import days, is_true, load_mapping, mapping, names

PROBOT_FILE = ".github/stale.yml"


def read_probot(text: str) -> Policy | None:
    """None where it looks at pull requests only, or the file is a workflow in the wrong folder."""
    shared = load_mapping(text)
    if shared.get("only") == "pulls" or "jobs" in shared:
        return None
    values = shared | mapping(shared.get("issues"))
    label = values.get("staleLabel")
    return Policy(
        bot="probot",
        source=PROBOT_FILE,
        idle_days=days(values.get("daysUntilStale"), default=60),
        grace_days=days(values.get("daysUntilClose"), default=7),
        stale_label=label if label and isinstance(label, str) else "wontfix",
        exempt_labels=names(values.get("exemptLabels", ["pinned", "security"])),
        only_labels=names(values.get("onlyLabels")),
        exempt_assignees=ANYONE if is_true(values.get("exemptAssignees")) else (),
        exempt_milestones=ANYONE if is_true(values.get("exemptMilestones")) else (),
        exempt_key="exemptLabels",
        unread=("_extends",) if "_extends" in values else (),
    )
