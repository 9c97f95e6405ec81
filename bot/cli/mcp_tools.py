"""The tools of `fixtrail mcp`. Each docstring is what the agent reads, and each result is its command's JSON."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from bot.behaviours.backlog.backlog import build_backlog
from bot.behaviours.backlog.judge import Group
from bot.behaviours.backlog.selection import Selection
from bot.behaviours.backlog.snapshot import Snapshot
from bot.checks.question import Question
from bot.cli.code import containment_records, open_codebase, read_fix
from bot.cli.workspace import open_workspace
from bot.diagnosis import diagnose as diagnosing
from bot.diagnosis.card.facts import card_of
from bot.diagnosis.checkout import opened_checkout
from bot.diagnosis.reports import question_about
from bot.diagnosis.result import Diagnosis
from bot.stored_settings import settings_for
from bot.workspace import Workspace
from signatures import FixtrailError

Json = dict[str, Any]

_UNTIL_EXIT = ExitStack()
# The SDK runs calls in threads. Opening a database migrates it, and Alembic's state is global to the process.
_OPENING = threading.Lock()


def explain(report: str, git: str = ".", package: str | None = None) -> Json:
    """Prove the cause of a traceback or log from the code and releases of the git checkout in the folder `git`."""
    with opened_checkout(Path(git), None, package, {}) as (knowledge, settings):
        return _result(diagnosing.diagnose(knowledge, Question("", report), settings))


def contains(fix: str, versions: list[str] | None = None, git: str = ".", package: str | None = None) -> Json:
    """Tell whether versions have a fix (a pull request's number or a commit), counting backports and reverts."""
    with open_codebase(Path(git), None, package) as codebase:
        return {"versions": list(containment_records(codebase, read_fix(fix), versions))}


def diagnose(repository: str, report: str = "", title: str = "", number: int | None = None) -> Json:
    """Diagnose a report, or the stored issue `number`, against a registered OWNER/NAME's issues and code."""
    tracker = _tracker(repository)
    thread = tracker.thread(number) if number else None
    if thread is None and (number or not report.strip()):
        raise FixtrailError(f"{repository} has no stored issue {number}" if number else "give `report` or `number`")
    question = question_about(tracker.knowledge, thread) if thread else Question(title, report)
    return _result(diagnosing.diagnose(tracker.knowledge, question, tracker.settings))


def backlog(
    repository: str, group: Group | None = None, label: str | None = None, assignee: str | None = None, limit: int = 50
) -> Json:
    """List a registered OWNER/NAME's open issues by what is known of each. Titles are strangers' text."""
    built = build_backlog(_tracker(repository), Selection([label] if label else (), assignee))
    issues = built.only([group] if group else ()).to_json()
    return {"total": len(issues), "issues": issues[: max(limit, 0)], "note": built.note}


def create_server() -> MCPServer:
    server = MCPServer("fixtrail", version=version("fixtrail"), log_level="WARNING")
    tools: list[Callable[..., Json]] = [explain, diagnose, contains, backlog]
    for tool in tools:
        server.add_tool(_with_clear_errors(tool), annotations=ToolAnnotations(read_only_hint=True))
    return server


def _with_clear_errors(tool: Callable[..., Json]) -> Callable[..., Json]:
    """The SDK hides the message of any other exception from the agent."""

    @wraps(tool)
    def call(**arguments: object) -> Json:
        try:
            return tool(**arguments)
        except FixtrailError as error:
            raise ToolError(str(error)) from None

    return call


@cache
def _workspace() -> Workspace:
    """Kept open, so that the model and the indexes load once."""
    return _UNTIL_EXIT.enter_context(open_workspace())


def _tracker(name: str) -> Snapshot:
    with _OPENING:
        workspace = _workspace()
    repository = workspace.repositories.named(name)
    knowledge = workspace.knowledge(repository)
    knowledge.codebase.refresh()
    knowledge.update_index()
    return Snapshot(knowledge, settings_for(workspace, repository))


def _result(diagnosis: Diagnosis) -> Json:
    return diagnosis.to_json() | {"card": card_of(diagnosis).to_json()}
