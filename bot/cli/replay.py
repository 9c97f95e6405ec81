"""`replay`: what the bot would have said on a repository's history."""

from typing import Annotated

import typer

from bot.cli.diagnose import AttachmentsFlag
from bot.cli.files import check_destination, write_file
from bot.cli.output import JsonFlag, console, messages, print_json, progress_bars
from bot.cli.record import HtmlOption, show
from bot.cli.workspace import RepositoryName, open_workspace


def replay(
    name: RepositoryName,
    html: HtmlOption = None,
    last: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the newest N issues.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add each match's signals to the JSON.")] = False,
    attachments: AttachmentsFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Diagnose every stored issue, oldest first, with only what existed when it was filed."""
    from bot.diagnosis.replay.run import replay as replay_issues
    from bot.diagnosis.replay.silences import gaps, silence_of
    from bot.diagnosis.reports import links_logs
    from bot.record.report import LEGEND, build_record
    from bot.record.store import RecordStore, replayed_comment
    from bot.render.html import render_page
    from bot.stored_settings import settings_for

    if html:
        check_destination(html, "--html")
    silences, days, unread, uncovered = [], [], 0, 0
    with open_workspace() as workspace, progress_bars() as progress:
        repository = workspace.repositories.named(name)
        knowledge = workspace.knowledge(repository)
        knowledge.update_index(progress)
        numbers = knowledge.threads.numbers()[-last if last else 0 :]
        if not numbers:
            messages.print(f"{name} has no stored issues; load them with `fixtrail sync` or `fixtrail import`.")
        settings, online = settings_for(workspace, repository), workspace.settings if attachments else None
        store = RecordStore(knowledge)
        answered_before = {each.number for each in store.said(["replay"])}
        for done, replayed in enumerate(replay_issues(knowledge, numbers, settings, online), 1):
            unread += not attachments and bool(links_logs(replayed.diagnosis.inquiry.question, workspace.settings))
            days.append(replayed.thread.created_at)
            if (comment := replayed_comment(replayed, "replay")) or replayed.thread.number in answered_before:
                store.replace_own(replayed.thread.number, "replay", comment)
            if not replayed.is_covered:
                uncovered += 1
            elif comment is None:
                silences.append(silence_of(replayed))
            if as_json:
                print_json({"number": replayed.thread.number} | replayed.diagnosis.to_json(explain=explain))
            progress("Replaying", done, len(numbers))
        warnings = gaps(knowledge, days[0], days[-1]) if numbers else []
        record = build_record(knowledge, settings, of_replay=True, numbers=set(numbers), most=None)
    if unread:
        warnings.append(f"The attached logs of {unread:,} issues were not read; `--attachments` downloads them.")
    scope = f"Comments on {len(record.rows):,} of {len(numbers) - uncovered:,} issues"
    scope += f", filed from {days[0].date()} to {days[-1].date()}." if days else "."
    scope += f" That leaves out {uncovered:,} by maintainers or bots." if uncovered else ""
    if not as_json and numbers:
        console.print(scope, "")
        show(record)
    for warning in warnings:
        messages.print(warning, soft_wrap=True)
    if html:
        values = {"record": record, "legend": LEGEND, "scope": scope, "silences": silences, "warnings": warnings}
        write_file(html, render_page("record/templates/replay.html.j2", **values), "--html")
        messages.print(f"Wrote {html}", soft_wrap=True)
