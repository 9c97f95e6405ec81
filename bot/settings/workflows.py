"""What a repository's workflows say of the Action: whether it is in shadow mode, and since when it has run as now."""

import re
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any, Literal

import yaml

from bot.settings.file import SETTINGS_PATH
from index.git.history import History

Mode = Literal["live", "shadow"]
_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_ACTION = "/deploy/action"
_MAX_CHARACTERS = 100_000


def mode_in_workflow(text: str) -> Mode | None:
    """Return the mode that a workflow gives the Action, or None if it does not run it."""
    jobs = _mapping(_load(text).get("jobs")).values() if _ACTION in text else ()
    steps = [
        _mapping(step) for job in jobs if isinstance(listed := _mapping(job).get("steps"), list) for step in listed
    ]
    modes = [_mapping(step.get("with")).get("mode") for step in steps if _is_ours(str(step.get("uses")))]
    return ("shadow" if "shadow" in modes else "live") if modes else None


def workflow_modes(history: History | None) -> dict[str, Mode]:
    """Map each workflow of the default branch that runs the Action to its mode."""
    if history is None or not history.trunk:
        return {}
    paths = filter(_WORKFLOW.fullmatch, history.paths)
    return {path: mode for path in paths if (mode := mode_in_workflow(_text(history, -1, path) or ""))}


def installed_at(history: History | None, running_workflow: str) -> datetime:
    """Return when the workflow was added or last changed its mode; now, if the default branch does not have it."""
    now = datetime.now(UTC)
    if history is None or not history.trunk:
        return now
    workflows = list(workflow_modes(history)) or [running_workflow]
    edits = {position for path in (*workflows, SETTINGS_PATH) for position in history.touching(path)}
    today, since = _mode_at(history, -1, workflows), now
    for position in sorted(edits, reverse=True):
        if today is None or _mode_at(history, position, workflows) != today:
            break
        since = history.trunk[position].date
    return min(since, now)


def _mode_at(history: History, position: int, workflows: Collection[str]) -> Mode | None:
    texts = [text for path in workflows if (text := _text(history, position, path)) is not None]
    modes = [*map(mode_in_workflow, texts), _load(_text(history, position, SETTINGS_PATH) or "").get("mode")]
    return ("shadow" if "shadow" in modes else "live") if texts else None


def _is_ours(uses: str) -> bool:
    return uses.partition("@")[0].rstrip("/").endswith(_ACTION)


def _text(history: History, position: int, path: str) -> str | None:
    file = history.read(history.trunk[position].sha, path)
    return "\n".join(file.lines) if file else None


def _load(text: str) -> dict[Any, Any]:
    try:
        return _mapping(yaml.load(text, yaml.BaseLoader)) if len(text) <= _MAX_CHARACTERS else {}
    except (yaml.YAMLError, RecursionError):
        return {}


def _mapping(value: object) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}
