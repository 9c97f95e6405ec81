"""`explain`: what the code alone proves about a failure. It needs no set-up."""

from typing import Annotated

import typer

from bot.cli.code import GitOption, PackageOption, WheelsOption, warn_of
from bot.cli.diagnose import show
from bot.cli.output import JsonFlag, print_json
from bot.cli.reports import read_report
from bot.cli.sources import DependencyOption, read_dependencies

PythonOption = Annotated[
    str | None,
    typer.Option("--python", metavar="PYTHON|DIR", help="An interpreter or environment. Default: the active one."),
]


def explain(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Reports or logs; - is standard input.")],
    git: GitOption = None,
    wheels: WheelsOption = None,
    python: PythonOption = None,
    package: PackageOption = None,
    dependencies: DependencyOption = None,
    card: Annotated[bool, typer.Option("--card", help="Also show the triage card, with its leads.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Explain a crash with no set-up: from the checkout that you are in, or else from the installed packages."""
    from bot.checks.question import Question
    from bot.diagnosis.explain import CodeOptions, explain_each

    reports = [read_report(name) for name in files]
    options = CodeOptions(git, wheels, python, package, read_dependencies(dependencies or []))
    explanations = explain_each((Question(report.title, report.body) for report in reports), options)
    warned: set[str] = set()
    for report, explanation in zip(reports, explanations, strict=True):
        if as_json:
            print_json(explanation.to_json())
        else:
            show(report.name, explanation.diagnosis, explain=card, for_terminal=True)
        warn_of(gap for gap in explanation.unchecked if gap not in warned)
        warned.update(explanation.unchecked)
