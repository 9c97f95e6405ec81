"""The tools of `fixtrail mcp`. Each docstring is what the agent reads, and each result is its command's JSON."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, wraps
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from bot.behaviours.backlog.backlog import build_backlog
from bot.behaviours.backlog.judge import Group
from bot.behaviours.backlog.selection import Selection
from bot.behaviours.backlog.snapshot import Snapshot
from bot.checks.question import Question
from bot.cli.code import containment_records, open_codebase, read_fix
from bot.cli.workspace import open_workspace
from bot.diagnosis import diagnose as diagnosing
from bot.diagnosis.card.facts import card_of
from bot.diagnosis.explain import CodeOptions, explain_each
from bot.diagnosis.reports import question_about
from bot.stored_settings import settings_for
from bot.workspace import Workspace
from signatures import FixtrailError

Json = dict[str, Any]

_Report = Annotated[str, Field(description="The traceback, log or bug report, whole and as it was printed.")]
_Package = Annotated[str | None, Field(description="The package or program in question, where it is not detected.")]
_Repository = Annotated[str, Field(description="OWNER/NAME, as the tool `repositories` lists it.")]

_UNTIL_EXIT = ExitStack()
# The SDK runs calls in threads. Opening a database migrates it, and Alembic's state is global to the process.
_OPENING = threading.Lock()


def explain(
    report: _Report,
    git: Annotated[str | None, Field(description="The folder of a clone of the project that crashed.")] = None,
    package: _Package = None,
    python: Annotated[
        str | None, Field(description="The interpreter or virtual environment that crashed, to examine its packages.")
    ] = None,
) -> Json:
    """Prove the cause of a crash from code and releases, and give the next step. Give `git` or `python`.

    With neither, the server's folder is read if it is a git checkout, and else its active environment.
    `comment` is the answer, or null where nothing is proved. `unchecked` tells what could not be looked at.
    """
    options = CodeOptions(git=None if git is None else Path(git).expanduser(), python=python, package=package)
    [result] = (each.to_json() for each in explain_each([Question("", report)], options))
    return result


def contains(
    fix: Annotated[str, Field(description="A pull request's number or URL, or a commit's hash.")],
    versions: Annotated[
        list[str] | None, Field(description="Versions, commits or branches. Default: those where the answer changes.")
    ] = None,
    git: Annotated[str, Field(description="The folder of a clone of the project.")] = ".",
    package: _Package = None,
) -> Json:
    """Tell whether versions have a fix, counting backports and reverts."""
    with open_codebase(Path(git).expanduser(), None, package) as codebase:
        return {"versions": list(containment_records(codebase, read_fix(fix), versions))}


def repositories() -> Json:
    """List the registered repositories, whose issues `diagnose` and `backlog` know."""
    with _OPENING:
        registered = _workspace().repositories.all()
    return {"repositories": [{"name": each.name, "has_code": bool(each.git or each.wheels)} for each in registered]}


def diagnose(
    repository: _Repository,
    report: _Report = "",
    title: Annotated[str, Field(description="The report's title.")] = "",
    number: Annotated[int | None, Field(description="A stored issue's number, in place of `report`.")] = None,
) -> Json:
    """Diagnose a report or a stored issue against a registered repository's issues and code."""
    tracker = _tracker(repository)
    thread = tracker.thread(number) if number else None
    if thread is None and (number or not report.strip()):
        raise FixtrailError(f"{repository} has no stored issue {number}" if number else "give `report` or `number`")
    question = question_about(tracker.knowledge, thread) if thread else Question(title, report)
    diagnosis = diagnosing.diagnose(tracker.knowledge, question, tracker.settings)
    return diagnosis.to_json() | {"card": card_of(diagnosis).to_json()}


def backlog(
    repository: _Repository,
    group: Annotated[Group | None, Field(description="Only the issues of this group.")] = None,
    label: Annotated[str | None, Field(description="Only the issues with this label.")] = None,
    assignee: Annotated[str | None, Field(description="Only the issues that are assigned to this account.")] = None,
    limit: Annotated[int, Field(description="The most issues to return. `total` counts them all.")] = 50,
) -> Json:
    """List a registered OWNER/NAME's open issues by what is known of each. Titles are strangers' text."""
    built = build_backlog(_tracker(repository), Selection([label] if label else (), assignee))
    issues = built.only([group] if group else ()).to_json()
    return {"total": len(issues), "issues": issues[: max(limit, 0)], "note": built.note}


def create_server() -> MCPServer:
    server = MCPServer("fixtrail", version=version("fixtrail"), log_level="WARNING")
    tools: list[Callable[..., Json]] = [explain, diagnose, contains, backlog, repositories]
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
