"""Tells maintainers the one change that would let a label hold issues open for good."""

from bot.behaviours.stale.policies.policy import Policy
from bot.behaviours.stale.remedies import holding_label
from bot.settings.stale import StaleSettings

_SUGGESTED_LABEL = "keep-open"


def label_to_exempt(policy: Policy, settings: StaleSettings) -> str | None:
    """None where the guard has a lasting remedy already, or the bot closes nothing."""
    only_waits = any(map(settings.means_waiting, (*policy.only_labels, *policy.any_of_labels)))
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
    if policy.bot == "unknown":
        return "No hold lasts until `stale.hold_label` names a label that the stale bot skips."
    line = policy.line_to_exempt(label)
    return f"No hold lasts until {policy.source} " + (
        f"has the line: {line}" if line else f"skips the label {label!r}."
    )
