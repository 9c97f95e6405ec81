"""`bisect`: find the change that broke something, by trying the builds that fixtrail names."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.code import GitOption, PackageOption
from bot.cli.output import console
from bot.cli.reports import read_report
from signatures import FixtrailError

if TYPE_CHECKING:
    from bot.diagnosis.bisecting import Guide
    from bot.render.wording import Message
    from index.regression.bisection import Answer

_ANSWERS: "tuple[Answer, ...]" = ("good", "bad", "skip")


def bisect(
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="A report or log. It gives the range, and saves steps.")
    ] = None,
    good: Annotated[str | None, typer.Option(metavar="BUILD", help="A version, build or commit that works.")] = None,
    bad: Annotated[
        str | None, typer.Option(metavar="BUILD", help="One that fails. Default: the newest commit.")
    ] = None,
    git: GitOption = None,
    package: PackageOption = None,
) -> None:
    """Find the change that caused a regression. It names each build to try, and runs nothing itself."""
    from bot.checks.inquiry import Inquiry
    from bot.checks.question import Question
    from bot.diagnosis.bisecting import Guide, why_not
    from bot.diagnosis.checkout import opened_checkout
    from index.regression.span import BadRange, Regression

    if file == "-":
        raise FixtrailError("your answers come through standard input, so give the report as a file")
    report = read_report(file) if file else None
    question = Question(report.title, report.body) if report else Question("", "")
    with opened_checkout(git or Path.cwd(), None, package, {}) as opened:
        inquiry = Inquiry(opened[0], question, opened[1])
        read = inquiry.regression or Regression(None, None)
        if not (good or read.good):
            raise FixtrailError("give --good, or a report that says which version worked")
        try:
            guide = Guide(inquiry, Regression(good or read.good, bad or read.bad or inquiry.build.stated))
        except BadRange as error:
            raise FixtrailError(str(why_not(error)).replace("`", "")) from None
        _converse(guide)


def _converse(guide: "Guide") -> None:
    console.print(f"From {guide.name(guide.good)} to {guide.name(guide.bad)}.")
    tests: list[tuple[str, Answer]] = []
    while build := guide.next_build(bisection := guide.after(tests)):
        _show(*guide.proposal(bisection, build))
        said = typer.prompt("good, bad, skip or undo").strip().lower()
        if answer := next((each for each in _ANSWERS if said in (each, each[0])), None):
            tests.append((build, answer))
        elif said in ("undo", "u") and tests:
            tests.pop()
        else:
            console.print("There is no answer to take back." if said in ("undo", "u") else "That is not one of them.")
    _show(guide.ending(bisection))


def _show(*messages: "Message") -> None:
    lines = "\n".join(map(str, messages)).replace("**", "").replace("\u2060", "").splitlines()
    console.print("", *(line for line in lines if line and not line.startswith("```")), sep="\n", soft_wrap=True)
