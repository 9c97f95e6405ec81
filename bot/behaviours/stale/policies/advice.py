"""Finds the label that holds issues open for good, or else the one change that would allow one."""

from bot.behaviours.stale.policies.policy import Policy, common
from bot.outbox.stamp import WORKFLOW_LOGIN
from bot.settings.stale import StaleSettings

_SUGGESTED_LABEL = "keep-open"


def holding_label(policy: Policy, settings: StaleSettings) -> str | None:
    """An exempt label that says "keep open" and nothing else. The one that the settings name comes first."""
    named = common([settings.hold_label] if settings.hold_label else [], policy.exempt_labels)
    return next(iter(named or filter(settings.means_keep_open, policy.exempt_labels)), None)


def label_to_exempt(policy: Policy, settings: StaleSettings) -> str | None:
    """None where the guard has a lasting remedy already, or the bot closes nothing."""
    only_waits = any(map(settings.means_waiting, policy.trigger_labels))
    if policy.grace_days is None or only_waits or holding_label(policy, settings):
        return None
    return settings.hold_label or _SUGGESTED_LABEL


def advice_for(policy: Policy, settings: StaleSettings) -> str | None:
    """As plain text. It holds words from the repository's files."""
    if meant := policy.unhonoured_labels:
        return (
            f"The stale bot will not honour {', '.join(map(repr, meant))} as {policy.source} lists them:"
            f" it splits at commas only, and keeps quotes. Write: {policy.line_to_exempt(meant[0])}"
        )
    label = label_to_exempt(policy, settings)
    if label is None:
        return None
    lack = "No hold lasts"
    if policy.closes_on(WORKFLOW_LOGIN):
        lack = f"A last comment by {WORKFLOW_LOGIN} gets an issue closed, so the Action posts no comment"
    if policy.bot == "unknown":
        return f"{lack} until `stale.hold_label` names a label that the stale bot skips."
    line = policy.line_to_exempt(label)
    return f"{lack} until {policy.source} " + (f"has the line: {line}" if line else f"skips the label {label!r}.")
