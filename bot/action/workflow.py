"""What the runner tells a step, and what the step tells it back."""

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bot.runtime.payloads import Payload, read_payload
from index.store.repositories import check_name
from signatures import FixtrailError

_SAVING_EVENTS = ("schedule", "push", "workflow_dispatch", "repository_dispatch")
_TIMED_EVENTS = ("schedule", "workflow_dispatch", "repository_dispatch", "workflow_run")


@dataclass(frozen=True, slots=True)
class Workflow:
    event: str
    payload: Payload
    """It only says where to look: a re-run replays an old one."""
    repository: str
    file: str
    """The workflow's path in the repository."""
    checkout: Path
    token: str

    @classmethod
    def from_environment(cls) -> Self:
        repository = _variable("GITHUB_REPOSITORY")
        check_name(repository)
        try:
            payload = read_payload(Path(_variable("GITHUB_EVENT_PATH")).read_bytes())
        except OSError as error:
            raise FixtrailError(f"cannot read the event: {error.strerror}") from None
        file = "/".join(_variable("GITHUB_WORKFLOW_REF").partition("@")[0].split("/")[2:])
        checkout, token = Path(_variable("GITHUB_WORKSPACE")), _variable("GITHUB_TOKEN")
        return cls(_variable("GITHUB_EVENT_NAME"), payload, repository, file, checkout, token)

    def __repr__(self) -> str:
        return f"Workflow({self.event} in {self.repository})"

    @property
    def number(self) -> int | None:
        """The issue, or the pull request whose comment it was."""
        number = (self.payload.issue or {}).get("number")
        return number if isinstance(number, int) else None

    @property
    def may_save(self) -> bool:
        """Whether GitHub lets this run write the default branch's cache."""
        return self.event in _SAVING_EVENTS and (self.event != "push" or self.payload.is_default_branch)

    @property
    def is_timed(self) -> bool:
        return self.event in _TIMED_EVENTS


def set_outputs(values: Mapping[str, str]) -> None:
    end = secrets.token_hex(16)
    _append("GITHUB_OUTPUT", "".join(f"{name}<<{end}\n{value}\n{end}\n" for name, value in values.items()))


def add_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", f"{markdown}\n")


@contextmanager
def commands_stopped() -> Iterator[None]:
    """Meanwhile the runner takes no printed line for a workflow command, whoever's text it holds."""
    resume = secrets.token_hex(16)
    print(f"::stop-commands::{resume}", flush=True)
    try:
        yield
    finally:
        print(f"::{resume}::", flush=True)


def _append(variable: str, text: str) -> None:
    with Path(_variable(variable)).open("a", encoding="utf-8", errors="replace") as file:
        file.write(text)


def _variable(name: str) -> str:
    if not (value := os.environ.get(name, "").strip()):
        raise FixtrailError(f"{name} is not set; this runs inside a GitHub workflow, which `fixtrail init` writes")
    return value
