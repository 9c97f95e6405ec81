"""Finds a repository's stale bots in its files, and lets the settings fill in what those do not tell."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from bot.behaviours.stale.policies.actions_stale import read_actions_stale
from bot.behaviours.stale.policies.advice import advice_for
from bot.behaviours.stale.policies.policy import USUAL_GRACE_DAYS, Policy, common
from bot.behaviours.stale.policies.scripts import read_script
from bot.behaviours.stale.policies.values import Unreadable, load_mapping, mapping
from bot.settings.file import SETTINGS_PATH
from bot.settings.stale import StaleSettings
from index.git.history import History
from index.knowledge import Knowledge

MAX_FILE_CHARACTERS = 200_000
_MOST_STEPS = 1000
_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_SCRIPT_PATH = re.compile(r"(?<![\w./-])(?:\./)?(\.?\w[\w./-]{0,200}\.(?:py|[cm]?js|sh))\b")
_RUNS_BY_ITSELF = re.compile(r"schedule|workflow_call")

ReadFile = Callable[[str], str | None]


@dataclass(frozen=True, slots=True)
class Detected:
    policies: tuple[Policy, ...] = ()
    problems: tuple[str, ...] = ()
    """Files that could not be read, and why."""

    def describe(self, settings: StaleSettings, is_running: Callable[[Policy], bool] = lambda _: True) -> Iterator[str]:
        """Yield lines of plain text, which hold words from the repository's files."""
        for policy in self.policies:
            yield f"{policy.source} ({policy.bot}): {policy.summary()}."
            if not is_running(policy):
                yield "  It has left no recent trace, so nothing is held until it marks an issue."
            if policy.unread:
                yield f"  Not readable: {', '.join(policy.unread)}. State it under `stale.policy`."
            if advice := advice_for(policy, settings):
                yield f"  {advice}"
        yield from (f"Not read: {problem}." for problem in self.problems)
        if not self.policies:
            yield "No stale bot was found."


def describe_policies(paths: Iterable[str], read: ReadFile) -> list[str]:
    """Say what the stale bots in a checkout do, under default settings."""
    return list(detect(paths, read).describe(StaleSettings()))


def policies_of(knowledge: Knowledge, settings: StaleSettings) -> Detected:
    """As the default branch has them now."""
    history = knowledge.codebase.history
    found = _detect_at(history, history.refs.tip) if history and history.refs.tip else Detected()
    return replace(found, policies=with_settings(found.policies, settings))


def detect(paths: Iterable[str], read: ReadFile) -> Detected:
    policies: list[Policy] = []
    problems: list[str] = []
    for path in sorted(filter(_WORKFLOW.fullmatch, paths)):
        try:
            policies += filter(None, _policies_in(path, read))
        except Unreadable as problem:
            problems.append(f"{path}: {problem}")
    return Detected(tuple(dict.fromkeys(policies)), tuple(problems))


def with_settings(policies: tuple[Policy, ...], settings: StaleSettings) -> tuple[Policy, ...]:
    stated = settings.policy.model_dump(exclude_none=True)
    if stated and not policies:
        policies = (Policy(bot="unknown", source=SETTINGS_PATH, idle_days=None, grace_days=USUAL_GRACE_DAYS),)
    # A step that the workflow keeps for pull requests stays out of it.
    closing = [policy for policy in policies if policy.idle_days is not None or policy.unread] or policies
    stated_policies = (replace(policy, **stated) if policy in closing else policy for policy in policies)
    return tuple(_exempting(policy, settings.hold_label) for policy in stated_policies)


def _exempting(policy: Policy, label: str | None) -> Policy:
    """The settings are believed where the bot's own list cannot be read for certain."""
    is_certain = policy.bot == "actions/stale" and not policy.unread
    if label is None or is_certain or common([label], policy.exempt_labels):
        return policy
    return replace(policy, exempt_labels=(*policy.exempt_labels, label))


@lru_cache(maxsize=64)
def _detect_at(history: History, commit: str) -> Detected:
    def read(path: str) -> str | None:
        blob = history.blob_at(commit, path)
        return history.git.blob(blob).decode("utf-8-sig", errors="replace") if blob else None

    return detect(history.paths, read)


def _policies_in(path: str, read: ReadFile) -> Iterator[Policy | None]:
    text = read(path)
    if text is None or not _RUNS_BY_ITSELF.search(text):
        return
    if len(text) > MAX_FILE_CHARACTERS:
        raise Unreadable(f"longer than {MAX_FILE_CHARACTERS:,} characters")
    workflow = load_mapping(text)
    # A workflow that only runs by hand is a person's decision.
    if {"schedule", "workflow_call"} & set(mapping(workflow.get("on"))):
        for _, (step, environment) in zip(range(_MOST_STEPS), _steps(workflow), strict=False):
            yield from _policies_of_step(path, step, environment, read)


def _steps(workflow: dict[str, Any]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    for job in map(mapping, mapping(workflow.get("jobs")).values()):
        steps = job.get("steps")
        for step in map(mapping, steps if isinstance(steps, list) and job.get("if") != "false" else []):
            yield step, mapping(workflow.get("env")) | mapping(job.get("env")) | mapping(step.get("env"))


def _policies_of_step(
    path: str, step: dict[str, Any], environment: dict[str, Any], read: ReadFile
) -> Iterator[Policy | None]:
    uses = step.get("uses")
    if isinstance(uses, str) and uses.lower().startswith("actions/stale@"):
        yield read_actions_stale(path, step, environment)
        return
    code = step.get("run") or mapping(step.get("with")).get("script")
    if isinstance(code, str):
        yield read_script(path, code)
        for script in dict.fromkeys(_SCRIPT_PATH.findall(code)):
            yield read_script(script, (read(script) or "")[:MAX_FILE_CHARACTERS])
