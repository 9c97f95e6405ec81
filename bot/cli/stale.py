"""`stale`: whose turn each issue is, and what the guard would do about it. Nothing is posted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.cli.filters import AssigneeOption, GroupOption, LabelOption, checked_groups
from bot.cli.output import JsonFlag, console, messages, print_json, progress_bars
from bot.cli.workspace import RepositoryName, open_workspace
from signatures.errors import FixtrailError

if TYPE_CHECKING:
    from rich.text import Text

    from bot.behaviours.stale.case import CaseReader
    from bot.behaviours.stale.conversation import Turn
    from bot.settings.repository import RepositorySettings
    from index.knowledge import Knowledge
    from index.threads.model import Thread

_ACTION_WIDTH = 18
_OTHER_COLUMNS = _ACTION_WIDTH + 28

Numbers = Annotated[list[str] | None, typer.Argument(metavar="[NUMBER...]", help="By default, every open issue.")]
ClosedFlag = Annotated[bool, typer.Option("--closed", help="List the past stale closures that did not fit.")]


def stale(
    name: RepositoryName,
    numbers: Numbers = None,
    closed: ClosedFlag = False,
    groups: GroupOption = None,
    labels: LabelOption = None,
    assignee: AssigneeOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show whose turn each issue is, and how it would be kept from the stale bot."""
    from bot.behaviours.backlog.backlog import is_in
    from bot.behaviours.backlog.judge import judge
    from bot.behaviours.backlog.selection import Selection
    from bot.behaviours.backlog.snapshot import Snapshot
    from bot.runtime.installations import InstallationStore
    from bot.stored_settings import settings_for

    wanted = checked_groups(groups)
    with open_workspace() as workspace:
        repository = workspace.repositories.named(name)
        knowledge = workspace.knowledge(repository)
        settings = settings_for(workspace, repository)
        chosen = [_stored_issue(knowledge, given) for given in numbers or ()]
        with progress_bars() as progress:
            knowledge.update_index(progress)
        every = chosen or _every_issue(knowledge, "closed" if closed else "open", with_progress=not as_json)
        tracker, admitted = Snapshot(knowledge, settings), filter(Selection(labels or (), assignee).admits, every)
        threads = (
            thread for thread in admitted if not wanted or any(is_in(view, judge(tracker, thread)) for view in wanted)
        )
        if closed:
            _audit(knowledge, threads, settings, as_json)
        else:
            installation = InstallationStore(workspace.database).of(repository)
            _judge(knowledge, threads, settings, installation.installed_at if installation else None, as_json)


def _every_issue(
    knowledge: "Knowledge", state: Literal["open", "closed"], *, with_progress: bool
) -> Iterator["Thread"]:
    numbers = knowledge.threads.numbers(state=state)
    with progress_bars() as progress:
        for done, thread in enumerate(knowledge.threads.each(numbers)):
            if with_progress:
                progress("Judging", done, len(numbers))
            yield thread


def _stored_issue(knowledge: "Knowledge", given: str) -> "Thread":
    from index.threads.model import LARGEST_NUMBER

    digits = given.removeprefix("#")
    if not digits.isdecimal() or len(digits) > len(str(LARGEST_NUMBER)) or int(digits) > LARGEST_NUMBER:
        raise FixtrailError(f"{given!r} is not an issue number")
    thread = knowledge.threads.get(int(digits))
    if thread is None:
        raise FixtrailError(f"{knowledge.repository.name} has no stored issue {digits}; import or sync it first")
    if thread.kind != "issue":
        raise FixtrailError(f"{digits} is a pull request, and only issues are guarded")
    return thread


def _judge(
    knowledge: "Knowledge",
    threads: Iterable["Thread"],
    settings: "RepositorySettings",
    installed_at: datetime | None,
    as_json: bool,
) -> None:
    from bot.behaviours.stale.case import CaseReader
    from bot.behaviours.stale.plan import outlook_for, plan_for
    from index.store.activity import Activity

    now = datetime.now(UTC)
    # An import may have ended long ago, and a stale bot has left no trace in it since.
    newest = Activity(knowledge.database, knowledge.repository.id).last_opened()
    reader = CaseReader(knowledge, settings, now if installed_at else min(now, newest or now), installed_at or now)
    rows, held, acted_on = [], 0, 0
    for thread in threads:
        case = replace(reader.case(thread), moment=now)
        plan = plan_for(case)
        acts = bool(plan.actions) or plan.tells
        note = plan.summary if acts else outlook_for(case) or plan.summary
        held += case.turn.hold
        acted_on += acts
        if as_json:
            policy = (case.threat and case.threat.policy.source) or None
            action = {"action": note if acts else None, "note": None if acts else note}
            print_json(_turn_json(knowledge, thread, case.turn) | {"kind": case.kind, "policy": policy} | action)
        else:
            action_cell = _text(note, "bold" if acts else "dim")
            rows.append(_row(knowledge, thread, case.kind, case.turn, action_cell))
    if not as_json:
        _show_policies(reader)
        _show_table(("Issue", "Title, and why", "Waiting on", "Action"), rows)
        console.print(f"Waiting on the maintainers or a release: {held} of {len(rows)}. To act on now: {acted_on}.")


def _audit(knowledge: "Knowledge", threads: Iterable["Thread"], settings: "RepositorySettings", as_json: bool) -> None:
    from bot.behaviours.stale.audit import stale_closures
    from bot.behaviours.stale.kinds import kind_of

    closures = list(stale_closures(knowledge, threads, settings))
    unfit = [closure for closure in closures if closure.turn.hold]
    rows = []
    for closure in unfit:
        thread, kind = closure.thread, kind_of(closure.thread)
        if as_json:
            details = {"kind": kind, "closed_at": closure.closed_at.isoformat()}
            print_json(_turn_json(knowledge, thread, closure.turn) | details)
        else:
            closed_on = _text(f"{closure.closed_at:%Y-%m-%d}")
            rows.append(_row(knowledge, thread, kind, closure.turn, closed_on))
    _show_table(("Issue", "Title, and why", "Waited on", "Closed"), rows)
    (messages if as_json else console).print(f"Stale closures that did not fit: {len(unfit)} of {len(closures)}.")


def _turn_json(knowledge: "Knowledge", thread: "Thread", turn: "Turn") -> dict[str, object]:
    link = knowledge.repository.link(thread.number, turn.comment_id)
    return {
        "number": thread.number,
        "waiting_on": turn.waiting_on,
        "hold": turn.hold,
        "reason": f"{turn.reason}: {link}",
        "since": turn.since.isoformat(),
        "comment_id": turn.comment_id,
    }


def _row(knowledge: "Knowledge", thread: "Thread", kind: str, turn: "Turn", last: "Text") -> list["Text"]:
    """Two lines to an issue where the terminal is wide enough: what it is, and below that why."""
    link = knowledge.repository.link
    title = _text(thread.title)
    title.truncate(max(console.width - _OTHER_COLUMNS, 20), overflow="ellipsis")
    return [
        _text(str(thread.number), f"link {link(thread.number)}") + "\n" + _text(kind, "dim"),
        title + "\n" + _text(turn.reason, f"italic link {link(thread.number, turn.comment_id)}"),
        _text(turn.waiting_on, "bold" if turn.hold else "") + "\n" + _text(f"{turn.since:%Y-%m-%d}", "dim"),
        last,
    ]


def _show_policies(reader: "CaseReader") -> None:
    if reader.detected.policies or reader.knowledge.codebase.history:
        for line in reader.detected.describe(reader.settings.stale, reader.is_running):
            console.print(_text(line))
    else:
        console.print("No stale bot is known: `add --git` lets it be read.")
    console.print()


def _show_table(headings: Sequence[str], rows: Sequence[Sequence["Text"]]) -> None:
    from rich import box
    from rich.table import Table

    table = Table(*headings, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    table.columns[0].no_wrap = table.columns[2].no_wrap = True
    table.columns[3].max_width = _ACTION_WIDTH
    for row in rows:
        table.add_row(*row)
    if rows:
        console.print(table, "")


def _text(words: str, style: str = "") -> "Text":
    """Titles and labels are other people's text, which must not steer the terminal."""
    from rich.text import Text

    return Text.assemble(("".join(filter(str.isprintable, words)), style))
