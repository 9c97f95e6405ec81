"""`replay`: what the bot would have said on a repository's history."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.diagnose import AttachmentsFlag
from bot.cli.files import check_destination, write_file
from bot.cli.output import JsonFlag, console, messages, print_json, progress_bars
from bot.cli.workspace import RepositoryName, open_workspace

if TYPE_CHECKING:
    from bot.diagnosis.replay.outcomes import Summary


def replay(
    name: RepositoryName,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a self-contained page.")] = None,
    last: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the newest N issues.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add each match's signals to the JSON.")] = False,
    attachments: AttachmentsFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Diagnose every stored issue, oldest first, with only what existed when it was filed."""
    from bot.diagnosis.replay.outcomes import Summary
    from bot.diagnosis.replay.run import replay as replay_issues
    from bot.diagnosis.replay.silences import gaps
    from bot.diagnosis.reports import links_logs
    from bot.render.html import render_page
    from bot.stored_settings import settings_for

    if html:
        check_destination(html, "--html")
    summary = Summary()
    with open_workspace() as workspace, progress_bars() as progress:
        repository = workspace.repositories.named(name)
        knowledge = workspace.knowledge(repository)
        knowledge.update_index(progress)
        numbers = knowledge.threads.numbers()[-last if last else 0 :]
        if not numbers:
            messages.print(f"{name} has no stored issues; load them with `fixtrail sync` or `fixtrail import`.")
        settings, online, unread = settings_for(workspace, repository), workspace.settings if attachments else None, 0
        for done, replayed in enumerate(replay_issues(knowledge, numbers, settings, online), 1):
            unread += not attachments and bool(links_logs(replayed.diagnosis.inquiry.question, workspace.settings))
            summary.add(knowledge, replayed)
            if as_json:
                print_json({"number": replayed.thread.number} | replayed.diagnosis.to_json(explain=explain))
            progress("Replaying", done, len(numbers))
        warnings = gaps(knowledge, summary.days[0], summary.days[-1]) if numbers else []
    if unread:
        warnings.append(f"The attached logs of {unread:,} issues were not read; `--attachments` downloads them.")
    if not as_json and numbers:
        _show(summary)
    for warning in warnings:
        messages.print(warning, soft_wrap=True)
    if html:
        values = {"repository": repository, "summary": summary, "warnings": warnings}
        page = render_page("diagnosis/replay/templates/replay.html.j2", **values)
        write_file(html, page, "--html")
        messages.print(f"Wrote {html}", soft_wrap=True)


def _show(summary: "Summary") -> None:
    from rich.table import Table

    table = Table("Issue", "Verdict", "The comment's first line", "How it really ended", box=None, pad_edge=False)
    for outcome in summary.outcomes:
        first_line = outcome.comment.partition("\n")[0].replace("**", "")
        table.add_row(f"#{outcome.number}", outcome.verdict, first_line, outcome.ending)
    if summary.outcomes:
        console.print(table, "")
    totals = ", ".join(f"{count} {verdict}" for verdict, count in summary.verdicts.most_common() if verdict != "none")
    console.print(
        f"Comments on {len(summary.outcomes)} of {summary.verdicts.total()} issues{': ' if totals else ''}{totals}."
    )
    if (days := summary.median_days_sooner) is not None:
        console.print(
            f"{len(summary.agreeing)} of those threads came to the same answer, a median of {days:.1f} days later."
        )
