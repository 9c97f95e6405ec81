"""`record`: each comment that was posted, or would have been, beside how its thread ended."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.files import check_destination, write_file
from bot.cli.output import JsonFlag, console, messages, print_json
from bot.cli.workspace import RepositoryName, open_workspace

if TYPE_CHECKING:
    from bot.record.report import TrackRecord

HtmlOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a self-contained page.")]
_ROWS_SHOWN, _WEEKS_SHOWN = 20, 8


def record(
    name: RepositoryName,
    replayed: Annotated[bool, typer.Option("--replayed", help="Show the comments that replays found.")] = False,
    last: Annotated[int, typer.Option(metavar="N", min=1, help="Only the newest N comments.")] = 500,
    html: HtmlOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show whether the bot's comments were right, by check and by week."""
    from bot.record.report import LEGEND, build_record
    from bot.render.html import render_page
    from bot.stored_settings import settings_for

    if html:
        check_destination(html, "--html")
    with open_workspace() as workspace:
        repository = workspace.repositories.named(name)
        knowledge, settings = workspace.knowledge(repository), settings_for(workspace, repository)
        built = build_record(knowledge, settings, of_replay=replayed or None, most=last)
    if as_json:
        print_json(built.to_json())
    else:
        show(built)
    if not built.rows:
        messages.print(f"`fixtrail replay {name}` adds what it would have said on past issues.", soft_wrap=True)
    if html:
        write_file(html, render_page("record/templates/record.html.j2", record=built, legend=LEGEND), "--html")
        messages.print(f"Wrote {html}", soft_wrap=True)


def show(built: "TrackRecord") -> None:
    from rich.table import Column, Table

    from bot.record.report import LEGEND

    if built.rows:
        comments = Table(
            Column("Issue", no_wrap=True), "The comment", "The thread", "Outcome", box=None, pad_edge=False
        )
        for row in reversed(built.rows[:_ROWS_SHOWN]):
            said = f"{row.gist} ({row.comment.claim.check})"
            outcome = f"{row.outcome.result.capitalize()}. {row.outcome.why}"
            comments.add_row(f"#{row.thread.number}", said, row.ending, outcome)
        if len(built.rows) > _ROWS_SHOWN:
            console.print(f"The newest {_ROWS_SHOWN} comments; --html and --json give all, with their texts.\n")
        console.print(comments, "")
        checks = {f"{check}: {LEGEND['checks'].get(check, '')}": tally for check, tally in built.by_check.items()}
        for heading, tallies in (("Check", checks), ("Week of", dict(list(built.by_week.items())[:_WEEKS_SHOWN]))):
            counts = (Column(name, justify="right") for name in ("Right", "Wrong", "Undecided"))
            table = Table(heading, *counts, box=None, pad_edge=False)
            for key, tally in tallies.items():
                table.add_row(*map(str, (key, tally.right, tally.wrong, tally.undecided)))
            console.print(table, "")
    console.print(built.summary)
    for quiet in built.quiet:
        remedy = f"close {built.repository.link(quiet.notice)}" if quiet.notice else "use the Record page"
        console.print(f"The {quiet.check} check is quiet, since it was marked wrong. To turn it on again, {remedy}.")
    if not built.is_live and (settings := built.settings_to_go_live):
        console.print(f"\nTo go live with the checks that earned it, put this in .github/fixtrail.yml:\n\n{settings}")
    elif built.rows and not built.is_live:
        console.print(
            "No check has earned going live yet. Mark undecided comments in the pages, or replay more issues."
        )
