"""Results go to stdout, as JSON lines or for a person; everything else goes to stderr."""

import json
from collections.abc import Mapping
from typing import Annotated

import typer
from rich.console import Console

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]

# Reports are full of brackets and colons, which must not be read as Rich markup or emoji.
console = Console(markup=False, emoji=False, highlight=False)
messages = Console(markup=False, emoji=False, highlight=False, stderr=True)


def print_json(record: Mapping[str, object]) -> None:
    print(json.dumps(record), flush=True)
