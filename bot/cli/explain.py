"""`explain`: what the code alone proves about a failure. It needs no set-up."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.code import GitOption, PackageOption, WheelsOption, warn_of_gaps
from bot.cli.diagnose import show
from bot.cli.output import JsonFlag, print_json
from bot.cli.reports import read_report
from bot.cli.sources import DependencyOption, read_dependencies


def explain(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Reports or logs; - is standard input.")],
    git: GitOption = None,
    wheels: WheelsOption = None,
    package: PackageOption = None,
    dependencies: DependencyOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Explain a traceback from the code of a checkout, with no set-up."""
    from bot.checks.question import Question
    from bot.diagnosis.card.facts import card_of
    from bot.diagnosis.checkout import opened_checkout
    from bot.diagnosis.diagnose import diagnose

    reports = [read_report(name) for name in files]
    git = Path.cwd() if git is None and wheels is None else git
    with opened_checkout(git, wheels, package, read_dependencies(dependencies or [])) as (known, settings):
        warn_of_gaps(known.codebase)
        for report in reports:
            diagnosis = diagnose(known, Question(report.title, report.body), settings)
            if as_json:
                print_json(diagnosis.to_json() | {"card": card_of(diagnosis).to_json()})
            else:
                show(report.name, diagnosis, for_terminal=True)
