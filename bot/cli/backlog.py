"""`backlog`: every open issue, grouped by what is known of it."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.files import check_destination, write_file
from bot.cli.filters import AssigneeOption, GroupOption, LabelOption, checked_groups
from bot.cli.output import JsonFlag, console, messages, print_json, progress_bars
from bot.cli.workspace import RepositoryName, open_workspace
from signatures import FixtrailError

if TYPE_CHECKING:
    from bot.behaviours.backlog.backlog import Backlog
    from bot.behaviours.backlog.judge import Judged


def backlog(
    name: RepositoryName,
    groups: GroupOption = None,
    labels: LabelOption = None,
    assignee: AssigneeOption = None,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="As it stood when that day began.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a self-contained page.")] = None,
    post: Annotated[bool, typer.Option("--post", help="Show the comments that are due, and ask to send them.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="With --post, do not ask.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Say what to do about each open issue, with the command for those that can be closed."""
    from bot.behaviours.backlog.backlog import VIEWS, build_backlog
    from bot.behaviours.backlog.judge import GROUPS
    from bot.behaviours.backlog.selection import Selection
    from bot.behaviours.backlog.snapshot import Snapshot
    from bot.cli.backlog_posting import Posting
    from bot.render.html import render_page
    from bot.stored_settings import settings_for

    wanted, moment = checked_groups(groups), _moment(as_of) if as_of else None
    if post and moment:
        raise FixtrailError("--post tells what is true today, so it cannot go with --as-of")
    if html:
        check_destination(html, "--html")
    with open_workspace() as workspace:
        repository = workspace.repositories.named(name)
        posting = Posting(workspace, repository) if post else None
        repository = posting.context.repository if posting else repository
        tracker = Snapshot(workspace.knowledge(repository), settings_for(workspace, repository), moment)
        with progress_bars() as progress:
            tracker.knowledge.update_index(progress)
            built = build_backlog(tracker, Selection(labels or (), assignee), progress).only(wanted)
        for record in built.to_json() if as_json else ():
            print_json(record)
        if not as_json and not post:
            _show(built)
        if built.note:
            messages.print(built.note, soft_wrap=True)
        if html:
            anchors = {group: f"#{group}" for group in GROUPS}
            values = {"backlog": built, "views": VIEWS, "view_url": anchors.get, "shown": slice(None)}
            page = render_page("behaviours/backlog/templates/page.html.j2", **values)
            write_file(html, page, "--html")
            messages.print(f"Wrote {html}", soft_wrap=True)
        if posting:
            posting.run(built.issues, is_confirmed=yes)


def _moment(given: str) -> datetime:
    try:
        moment = datetime.fromisoformat(given.strip())
    except ValueError:
        raise FixtrailError(f"--as-of {given!r} is not a date; write it as YEAR-MONTH-DAY, like 2024-05-31") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _show(built: "Backlog") -> None:
    from bot.behaviours.backlog.judge import GROUPS
    from bot.behaviours.digest.words import one_line

    for group, issues in built.by_group.items():
        console.print(f"{GROUPS[group]} ({len(issues):,})", style="bold")
        heading = None
        for each in issues:
            thread, indent = each.thread, "    " if each.original else "  "
            if each.original and each.original != heading:
                original, heading = built.originals.get(each.original), each.original
                console.print(f"  Of #{heading} {one_line(original.title) if original else ''}", soft_wrap=True)
            console.print(f"{indent}#{thread.number} {one_line(thread.title)}", soft_wrap=True)
            for line in _details(each):
                console.print(f"{indent}  {one_line(line, 400)}", style="dim", soft_wrap=True)
            last = each.closing.command if each.closing else built.repository.link(thread.number, each.comment_id)
            console.print(f"{indent}  {last}", style="dim", soft_wrap=True)
        console.print()
    counts = ", ".join(f"{len(issues):,} {group}" for group, issues in built.by_group.items())
    narrowed = f" that are {' and '.join(built.narrowed_to)}" if built.narrowed_to else ""
    summary = f"Open issues{narrowed}: {counts or 'none'}. {built.counts.get('closable', 0):,} can be closed."
    console.print(built.why_none or summary, soft_wrap=True)


def _details(judged: "Judged") -> list[str]:
    thread = judged.thread
    facts = {
        "For": ", ".join(judged.who),
        "Assigned": ", ".join(thread.assignees),
        "Labels": ", ".join(thread.labels),
        "People": len(judged.people) if len(judged.people) > 1 else "",
    }
    lines = [
        f"{judged.step} {judged.reason} Since {judged.since:%F}.",
        judged.regression and f"Regression: {judged.regression}",
        " ".join(f"{name}: {value}." for name, value in facts.items() if value),
    ]
    return list(filter(None, lines))
