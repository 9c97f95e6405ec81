"""The `doctor` command."""

from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from bot.cli.output import JsonFlag, console, print_json

if TYPE_CHECKING:
    from bot.cli.doctor.result import Result

_COLOURS = {"ok": "green", "warning": "yellow", "problem": "bold red"}
_STATUS_WIDTH = 9
_CHECK_WIDTH = 14


def doctor(as_json: JsonFlag = False) -> None:
    """Check credentials, permissions, webhook, database, model and git, and say how to mend each."""
    from bot.cli.doctor.checks import run_checks
    from bot.cli.doctor.result import counted

    tally: Counter[str] = Counter()
    for finding in run_checks():
        tally[finding.status] += 1
        if as_json:
            print_json(asdict(finding))
        else:
            _show(finding)
    if not as_json:
        wrong = [counted(tally[status], status) for status in ("problem", "warning") if tally[status]]
        console.print(f"\n{' and '.join(wrong) or 'All is well'}.")
    if tally["problem"]:
        raise typer.Exit(1)


def _show(finding: "Result") -> None:
    import textwrap

    indent = _STATUS_WIDTH + _CHECK_WIDTH
    # Links and commands must stay whole, to be clicked or copied.
    wrapper = textwrap.TextWrapper(max(console.width - indent, 40), break_long_words=False, break_on_hyphens=False)
    lines = wrapper.wrap(finding.detail) + wrapper.wrap(f"To mend: {finding.mend}" if finding.mend else "")
    console.print(finding.status.ljust(_STATUS_WIDTH), style=_COLOURS[finding.status], end="", soft_wrap=True)
    console.print(finding.check.ljust(_CHECK_WIDTH) + f"\n{' ' * indent}".join(lines), soft_wrap=True)
