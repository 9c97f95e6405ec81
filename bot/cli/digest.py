"""`digest`: one week's digest. Nothing is posted."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.files import check_destination, write_file
from bot.cli.output import JsonFlag, console, messages, print_json, progress_bars
from bot.cli.workspace import RepositoryName, open_workspace
from signatures.errors import FixtrailError

WeekOption = Annotated[
    str | None,
    typer.Option(metavar="DATE", help="Any day of the week, as 2024-05-31. By default, the last seven days."),
]
HtmlOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a self-contained page with charts.")]


def digest(name: RepositoryName, week: WeekOption = None, html: HtmlOption = None, as_json: JsonFlag = False) -> None:
    """Show what needs a maintainer's attention, as it would have read when the week ended."""
    from bot.behaviours.digest.build import build_digest
    from bot.behaviours.digest.comment import comment_of, fitted
    from bot.behaviours.digest.page import whole_page
    from bot.behaviours.digest.survey import survey_of
    from bot.behaviours.digest.terminal import terminal_lines

    day = _day(week) if week is not None else None
    if html:
        check_destination(html, "--html")
    with open_workspace() as workspace:
        survey = survey_of(workspace, workspace.repositories.named(name), day)
        with progress_bars() as progress:
            survey.knowledge.update_index(progress)
        built = build_digest(survey)
        page = whole_page(built, survey) if html else ""
        newest = survey.activity.last_opened()
    if as_json:
        print_json(built.to_json() | {"comment": comment_of(fitted(built))})
    else:
        for line in terminal_lines(built, has_links=console.is_terminal):
            console.print(line, crop=False)
    if newest is None:
        messages.print(f"{name} has no stored issues; load them with `fixtrail sync` or `fixtrail import`.")
    elif day is None and not built.opened:
        messages.print(f"The newest stored issue is older than this: try --week {newest:%Y-%m-%d}")
    if html:
        write_file(html, page, "--html")
        messages.print(f"Wrote {html}", soft_wrap=True)


def _day(given: str) -> date:
    try:
        return date.fromisoformat(given.strip())
    except ValueError:
        raise FixtrailError(f"--week {given!r} is not a date; write it as YEAR-MONTH-DAY, like 2024-05-31") from None
