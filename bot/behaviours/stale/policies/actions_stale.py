"""Reads a workflow step that uses actions/stale."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from bot.behaviours.stale.policies.policy import ANYONE, Policy
from bot.behaviours.stale.policies.values import days, is_true, mapping, names

_ENVIRONMENT_VALUE = re.compile(r"\$\{\{\s*env\.([\w-]+)\s*\}\}")
_GARBLED = re.compile(r"""\n|^["'\[]|["']\]?$|^- """)
_LIST_SYNTAX = re.compile(r"""(?:^|[\n,])[\s"'\[]*(?:- )?["']?|["'\]]+(?=\s*(?:[\n,]|$))""")
_NOT_ABOUT_ISSUES = re.compile(r"-pr-|-message$|^repo-token$|^operations-per-run$")


def read_actions_stale(source: str, step: Mapping[str, Any], environment: Mapping[str, Any]) -> Policy:
    """An input that is left out, or cannot be read, takes the action's own default."""
    inputs, unread = _inputs(step, environment)

    def given(*keys: str) -> str:
        """The input for issues comes before the one for issues and pull requests alike."""
        return next((inputs[key] for key in keys if inputs.get(key)), "")

    def exempt(kind: str) -> tuple[str, ...]:
        if is_true(given(f"exempt-all-issue-{kind}", f"exempt-all-{kind}")):
            return ANYONE
        return names(given(f"exempt-issue-{kind}", f"exempt-{kind}"))

    grace_days = days(given("days-before-issue-close", "days-before-close"), default=7)
    listed = names(given("exempt-issue-labels"))
    # The action splits at commas and nowhere else, so these match no label.
    garbled = [name for name in listed if _GARBLED.search(name)]
    written = mapping(step.get("with")).get("exempt-issue-labels")
    meant = names(written) if isinstance(written, list) else names(re.sub(_LIST_SYNTAX, ",", ",".join(garbled)))
    return Policy(
        bot="actions/stale",
        source=source,
        idle_days=days(given("days-before-issue-stale", "days-before-stale"), default=60),
        grace_days=None if is_true(given("debug-only")) or grace_days is None else int(grace_days),
        stale_label=given("stale-issue-label") or "Stale",
        exempt_labels=tuple(name for name in listed if name not in garbled),
        unhonoured_labels=meant,
        only_labels=names(given("only-issue-labels", "only-labels")),
        any_of_labels=names(given("any-of-issue-labels", "any-of-labels")),
        only_types=names(given("only-issue-types")),
        exempt_assignees=exempt("assignees"),
        exempt_milestones=exempt("milestones"),
        only_assigned=is_true(given("include-only-assigned")),
        start_date=_date(given("start-date")),
        ignores_updates=is_true(given("ignore-issue-updates", "ignore-updates")),
        exempt_key="exempt-issue-labels",
        unread=unread,
    )


def _inputs(step: Mapping[str, Any], environment: Mapping[str, Any]) -> tuple[dict[str, str], tuple[str, ...]]:
    def filled_in(reference: re.Match[str]) -> str:
        value = environment.get(reference[1])
        return value if isinstance(value, str) else reference[0]

    written = {key.lower(): value for key, value in mapping(step.get("with")).items() if isinstance(value, str)}
    inputs = {key: _ENVIRONMENT_VALUE.sub(filled_in, value).strip() for key, value in written.items()}
    unread = [key for key, value in inputs.items() if "${{" in value]
    readable = {key: value for key, value in inputs.items() if key not in unread}
    return readable, tuple(key for key in unread if not _NOT_ABOUT_ISSUES.search(key))


def _date(text: str) -> datetime | None:
    try:
        date = datetime.fromisoformat(text)
    except ValueError:
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)
