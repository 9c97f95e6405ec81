"""The parse command: show what fixtrail reads in a report."""

from dataclasses import asdict
from typing import Annotated

import typer

from bot.cli.output import JsonFlag, console, print_json
from bot.cli.reports import read_report
from signatures import Failure, Report, parse_report
from signatures.explain import explain, summarize


def parse(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Text, Markdown or a .json issue; - is stdin.")],
    package: Annotated[
        str | None, typer.Option(metavar="NAME", help="The package that a version with no name belongs to.")
    ] = None,
    with_reasons: Annotated[
        bool, typer.Option("--explain", help="Show what counted, and why the rest did not.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the root cause, the fingerprint and the environment of each report."""
    for position, name in enumerate(files):
        file = read_report(name)
        report = parse_report(file.body, file.title, package)
        if as_json:
            print_json(_report_record(name, report, with_reasons=with_reasons))
            continue
        if len(files) > 1:
            console.print(_printable(f"\n{name}" if position else name), style="bold", soft_wrap=True)
        console.print(_printable(explain(report) if with_reasons else summarize(report)), soft_wrap=True)


def _printable(text: str) -> str:
    """A pipe on Windows, or an ASCII locale, cannot take every character of a report."""
    return text.encode(console.encoding, errors="backslashreplace").decode(console.encoding)


def _report_record(name: str, report: Report, *, with_reasons: bool) -> dict[str, object]:
    failures = [_failure_record(failure, with_reasons=with_reasons) for failure in report.failures]
    environment = report.environment
    packages = environment.packages
    record: dict[str, object] = {
        "file": name,
        "failure": failures[0] if failures else None,
        "other_failures": failures[1:],
        "packages": {name: package.version for name, package in packages.items() if package.version},
        "commits": {name: package.commit for name, package in packages.items() if package.commit},
        "last_good": dict(environment.last_good),
        "python": environment.python,
        "os": environment.os,
        "gpu": environment.gpu,
        "cuda": environment.cuda,
        "model": environment.model,
        "quantization": environment.quantization,
        "install": environment.install,
        "image": environment.image,
        "language": report.language,
        "notes": report.notes,
    }
    if with_reasons:
        record["origins"] = {name: package.origin for name, package in packages.items()}
        record["passed_over"] = environment.passed_over
    return record


def _failure_record(failure: Failure, *, with_reasons: bool) -> dict[str, object]:
    frames = [asdict(frame) for frame in failure.frames]
    record: dict[str, object] = {
        "type": failure.type,
        "message": failure.message,
        "frames": frames,
        "sites": [asdict(site) for site in failure.sites],
        "fingerprint": failure.fingerprint.digest,
        "is_wrapper": failure.is_wrapper,
        "is_survived": failure.is_survived,
    }
    if with_reasons:
        record |= {"standing": failure.standing, "masked_message": failure.fingerprint.message}
        for frame, reason in zip(frames, failure.fingerprint.left_out, strict=True):
            frame["left_out"] = reason
    return record
