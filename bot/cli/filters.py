"""The options with which `backlog` and `stale` choose issues."""

from typing import Annotated

import typer

from signatures import FixtrailError

GroupOption = Annotated[
    list[str] | None,
    typer.Option(
        "--group",
        metavar="GROUP",
        help="fixed, duplicate, explained, lead, missing, waiting or other; or closable or regression. Repeatable.",
    ),
]
LabelOption = Annotated[
    list[str] | None, typer.Option("--label", metavar="LABEL", help="Only issues with this label. Repeatable.")
]
AssigneeOption = Annotated[str | None, typer.Option("--assignee", metavar="LOGIN", help="Only theirs; or none.")]


def checked_groups(given: list[str] | None) -> list[str]:
    from bot.behaviours.backlog.backlog import VIEWS

    groups = [group.strip().lower() for each in given or () for group in each.split(",")]
    if unknown := [group for group in groups if group not in VIEWS]:
        raise FixtrailError(f"--group {unknown[0]!r}: choose among {', '.join(VIEWS)}")
    return groups
