"""Describe a parsed report in plain text, for people and for snapshots."""

from collections.abc import Iterator

from signatures.facts import Environment, Failure, Frame, Report

_SUMMARY_FRAMES = 5
_SUMMARY_PACKAGES = 8


def summarize(report: Report) -> str:
    """The root cause with its innermost frames, and the environment."""
    lines = list(_summarize_failure(report.failure)) if report.failure else ["No failure found."]
    lines += [f"Also: {_headline(failure)}" for failure in report.failures[1:]]
    lines += _summarize_packages(report)
    lines += _machine(report.environment)
    lines += [f"Note: {note}" for note in report.notes]
    return "\n".join(lines)


def explain(report: Report) -> str:
    """Every failure, frame and version, with the reason why each was used or ignored."""
    lines = [] if report.failures else ["No failure found.", ""]
    for failure in report.failures:
        lines += [*_explain_failure(failure, "Root cause" if failure is report.failure else "Also"), ""]
    environment = report.environment
    for name, package in sorted(environment.packages.items()):
        commit = f" at commit {package.commit}" if package.commit else ""
        lines.append(f"Package: {name} {package.version or '(no version)'}{commit}, from {package.origin}")
    lines += [f"Passed over: {reason}" for reason in environment.passed_over]
    lines += _machine(environment)
    lines += [f"Note: {note}" for note in report.notes]
    return "\n".join(lines).rstrip()


def _headline(failure: Failure) -> str:
    first_line = failure.message.partition("\n")[0]
    return ": ".join(filter(None, [failure.type, first_line])) or "(the error line is missing)"


def _error(failure: Failure, label: str) -> Iterator[str]:
    yield f"{label}: {_headline(failure)}"
    yield from (f"    {line}" for line in failure.message.split("\n")[1:])
    if failure.is_wrapper:
        yield "  This does not show the cause, so it never matches another report on its own."
    elif failure.is_survived:
        yield "  The program went on after this, so the report may be about something else."


def _place(frame: Frame) -> str:
    place = f"{frame.file}:{frame.line}" if frame.line else frame.file
    return " in ".join(filter(None, [place, frame.function])) or "(unknown)"


def _summarize_failure(failure: Failure) -> Iterator[str]:
    yield from _error(failure, "Root cause")
    if (hidden := len(failure.frames) - _SUMMARY_FRAMES) > 0:
        yield f"  ... {hidden} more"
    yield from (f"  {_place(frame)}" for frame in failure.frames[-_SUMMARY_FRAMES:])
    yield from (f"Failed at: {_place(site)}" for site in failure.sites[:1])
    yield f"Fingerprint: {failure.fingerprint.digest}"


def _explain_failure(failure: Failure, label: str) -> Iterator[str]:
    fingerprint = failure.fingerprint
    yield from _error(failure, label)
    yield f"  Standing: {failure.standing}"
    yield f"  Fingerprint: {fingerprint.digest} (the error alone: {fingerprint.error_digest})"
    yield f"  Masked message: {fingerprint.message or '(none)'}"
    yield from (f"  Site: {_place(site)}" for site in failure.sites)
    for frame, reason in zip(failure.frames, fingerprint.left_out, strict=True):
        yield f"  - {_place(frame)}  ({reason})" if reason else f"  + {_place(frame)}"
        if frame.source:
            yield f"        {frame.source}"


def _summarize_packages(report: Report) -> Iterator[str]:
    """List a few packages, those in the traceback first."""
    folders = {frame.file.partition("/")[0] for failure in report.failures for frame in failure.frames}
    packages = sorted(report.environment.packages.items(), key=lambda item: item[0].replace("-", "_") not in folders)
    shown = [f"{name} {package.version or package.commit}" for name, package in packages[:_SUMMARY_PACKAGES]]
    if (hidden := len(packages) - len(shown)) > 0:
        shown.append(f"and {hidden} more")
    if shown:
        yield f"Packages: {', '.join(shown)}"


def _machine(environment: Environment) -> Iterator[str]:
    facts = {
        "Last good": ", ".join(f"{name} {version}".strip() for name, version in environment.last_good.items()),
        "Python": environment.python,
        "OS": environment.os,
        "GPU": environment.gpu,
        "CUDA": environment.cuda,
        "Model": environment.model,
        "Quantization": environment.quantization,
        "Installed as": environment.install,
        "Image": environment.image,
    }
    return (f"{label}: {value}" for label, value in facts.items() if value)
