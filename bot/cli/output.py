"""Results go to stdout, as JSON lines or for a person; everything else goes to stderr."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated

import typer
from rich.console import Console

_SECONDS_BETWEEN_LINES = 10

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]

# Reports are full of brackets and colons, which must not be read as Rich markup or emoji.
console = Console(markup=False, emoji=False, highlight=False)
messages = Console(markup=False, emoji=False, highlight=False, stderr=True)


def print_json(record: Mapping[str, object]) -> None:
    print(json.dumps(record), flush=True)


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function that takes a stage's name, how much is done and its size. A log gets a line now and then."""
    from rich.progress import MofNCompleteColumn, Progress, TaskID

    stages: dict[str, TaskID] = {}
    last_line = time.monotonic()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bars = Progress(*columns, console=messages, transient=True, redirect_stdout=False, disable=not messages.is_terminal)

    def update(stage: str, done: int, total: int) -> None:
        nonlocal last_line
        if stage not in stages:
            stages[stage] = bars.add_task(stage)
        bars.update(stages[stage], completed=done, total=total)
        if bars.disable and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            messages.print(f"{stage}: {done} of {total}")

    with bars:
        yield update
