"""`diagnose`: what the bot would say about a report. Nothing is posted."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.output import JsonFlag, console, messages, print_json
from bot.cli.reports import read_report
from bot.cli.workspace import RepositoryName, open_workspace
from bot.render.evidence import in_english
from signatures.errors import FixtrailError

if TYPE_CHECKING:
    from bot.checks.question import Question
    from bot.diagnosis.result import Diagnosis
    from index.knowledge import Knowledge

_MATCHES_EXPLAINED = 3

AttachmentsFlag = Annotated[bool, typer.Option("--attachments", help="Download attached logs, as the live bot does.")]


def diagnose(
    name: RepositoryName,
    reports: Annotated[list[str], typer.Argument(metavar="FILE|NUMBER...", help="Report files, or stored issues.")],
    when_filed: Annotated[bool, typer.Option("--when-filed", help="Use only what existed when it was filed.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show the triage card too.")] = False,
    signals: Annotated[bool, typer.Option("--signals", help="Show why the best matches rank as they do.")] = False,
    attachments: AttachmentsFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the comment that the bot would post on each report."""
    from bot.diagnosis.card.facts import card_of
    from bot.diagnosis.diagnose import diagnose as diagnose_question
    from bot.diagnosis.reports import links_logs, with_attached_logs
    from bot.stored_settings import settings_for

    with open_workspace() as workspace:
        repository = workspace.repositories.named(name)
        knowledge = workspace.knowledge(repository)
        settings = settings_for(workspace, repository)
        questions = [question_from(knowledge, given, when_filed) for given in reports]
        knowledge.update_index()
        for given, (question, moment) in zip(reports, questions, strict=True):
            read = with_attached_logs(question, workspace.settings) if attachments else question
            diagnosis = diagnose_question(knowledge, read, settings, moment)
            if not attachments and links_logs(question, workspace.settings):
                messages.print(f"{given}: an attached log was not read; --attachments downloads it.", soft_wrap=True)
            if as_json:
                print_json(diagnosis.to_json(explain=explain or signals) | {"card": card_of(diagnosis).to_json()})
            else:
                show(given, diagnosis, explain=explain)
                if signals:
                    _show_signals(diagnosis)


def question_from(knowledge: "Knowledge", given: str, when_filed: bool) -> "tuple[Question, datetime | None]":
    from bot.checks.question import Question
    from bot.diagnosis.reports import question_about
    from index.threads.model import LARGEST_NUMBER

    digits = given.removeprefix("#")
    if digits.isdecimal() and not Path(given).exists():
        thread = knowledge.threads.get(int(digits)) if int(digits) <= LARGEST_NUMBER else None
        if thread is None:
            raise FixtrailError(f"{knowledge.repository.name} has no stored issue {digits}; import or sync it first")
        moment = thread.created_at if when_filed else None
        return question_about(knowledge, thread.as_of(moment)), moment
    report = read_report(given)
    if when_filed and report.created_at is None:
        raise FixtrailError(f"{given}: --when-filed needs a JSON issue with `created_at`")
    return Question(report.title, report.body, report.number), report.created_at if when_filed else None


def show(given: str, diagnosis: "Diagnosis", *, explain: bool = False, for_terminal: bool = False) -> None:
    """Print the comment as it would be posted, or else rendered for somebody who is not on GitHub."""
    from rich.markdown import Markdown
    from rich.text import Text

    from bot.diagnosis.comment import write_for_terminal

    console.rule(Text(f"{given}: {diagnosis.verdict}", "bold"), align="left")
    if diagnosis.comment and for_terminal:
        console.print(Markdown(write_for_terminal(diagnosis.findings, diagnosis.report.language)))
    elif diagnosis.comment:
        console.print(diagnosis.comment, soft_wrap=True)
    elif for_terminal and diagnosis.leads:
        for lead in diagnosis.leads:
            console.print(Markdown(lead.text.text(diagnosis.report.language)))
    elif for_terminal:
        missing = [str(finding.text) for finding in diagnosis.findings]
        console.print("The code proves nothing about this.", *missing, *in_english(diagnosis.build.evidence))
    else:
        console.print("No comment.", *diagnosis.reasons)
    if explain:
        _explain(diagnosis)
    console.print()


def _explain(diagnosis: "Diagnosis") -> None:
    from rich.markdown import Markdown

    from bot.diagnosis.card.facts import card_of
    from bot.diagnosis.card.text import write_card

    card = write_card(card_of(diagnosis), with_findings=not diagnosis.comment)
    console.print("", Markdown(card, hyperlinks=console.is_terminal))


def _show_signals(diagnosis: "Diagnosis") -> None:
    from rich.table import Table

    table = Table("Match", "Confidence", "Title", "Signals", box=None, pad_edge=False)
    groups = {kind: [match for match in diagnosis.matches if match.kind == kind] for kind in ("issue", "pull")}
    for label, matches in groups.items():
        for match in matches[:_MATCHES_EXPLAINED]:
            signals = ", ".join(f"{name} {value:.2f}" for name, value in match.signals.items())
            title = "".join(filter(str.isprintable, match.title))
            table.add_row(f"{label} #{match.number}", f"{match.confidence:.2f}", title, signals)
    if table.rows:
        console.print(table)
