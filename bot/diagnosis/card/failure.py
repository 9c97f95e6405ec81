"""Reads a failure for the error that it led to, whose code raised it, and whether its place is sure."""

from dataclasses import dataclass

from bot.checks.inquiry import Inquiry
from bot.render.markdown import redacted
from index.crash.blame import distributions_of, installed_module
from index.threads.rule_files import read_rule_file
from signatures.facts import Failure, Frame
from signatures.rules import any_of

RULES = read_rule_file(__package__, "failure")
_REPORTED_LATE = any_of(RULES["reported_late"].values())
_LONGEST_ERROR = 300
# A general library raises at its door when it is misused. So many calls further in, it is at its own work.
_DEEP = 5


@dataclass(frozen=True, slots=True)
class OtherProject:
    """The package in whose code the error was raised."""

    package: str
    version: str | None
    frame: Frame
    tracker: str | None


def error_line(failure: Failure) -> str | None:
    return redacted(": ".join(filter(None, [failure.type, failure.message])))[:_LONGEST_ERROR] or None


def chained_error(inquiry: Inquiry) -> Failure | None:
    """Return the error that the root cause's handler raised, or ran into, if it has words of its own."""
    report, has_chain = inquiry.report, "During handling of the above exception" in inquiry.question.text
    root = report.failure
    if root is None or not root.frames or root.frames[0].language != "python":
        return None
    caught = root.frames[0]
    for other in report.failures[1:]:
        # A handler that tries another way stands further out in the second traceback, at a later line.
        goes_on = [frame for frame in other.frames if (frame.line or 0) > (caught.line or 0)] if has_chain else []
        handlers = {(frame.file, frame.function) for frame in (*other.frames[-1:], *goes_on)}
        is_chained = (caught.file, caught.function) in handlers
        is_repeat = bool(root.message) and root.message[:40] in other.message
        if is_chained and other.message and not other.is_wrapper and not is_repeat:
            return other
    return None


def is_reported_late(inquiry: Inquiry) -> bool:
    """Whether a GPU kernel failed in the background, so that the stack shows only the next call that looked."""
    failure, text = inquiry.report.failure, inquiry.question.body
    # The error itself advises passing this variable.
    was_blocking = text.count("_LAUNCH_BLOCKING=1") > text.count("passing CUDA_LAUNCH_BLOCKING=1")
    return failure is not None and not was_blocking and _REPORTED_LATE.search(failure.message) is not None


def is_passed_on(failure: Failure) -> bool:
    """Whether the traceback ends where an exception from elsewhere, such as a worker, was raised again."""
    return bool(failure.frames) and failure.frames[-1].passes_on


def is_placed(inquiry: Inquiry) -> bool:
    """Whether the failure's place is where something went wrong, and not where that was waited for or passed on."""
    failure = inquiry.report.failure
    if failure is None or failure.is_wrapper or failure.is_survived or is_passed_on(failure):
        return False
    if failure.frames and failure.frames[-1].language == "python" and not (failure.type or failure.message):
        return False  # The paste stops short of the error.
    return not (failure.type or "").endswith("TimeoutError") and not is_reported_late(inquiry)


def other_project(inquiry: Inquiry) -> OtherProject | None:
    failure, packages = inquiry.report.failure, inquiry.knowledge.packages
    if failure is None or failure.is_wrapper or failure.is_survived:
        return None
    plumbing = failure.fingerprint.left_out or (None,) * len(failure.frames)
    frames = [frame for frame, why in zip(failure.frames, plumbing, strict=False) if why is None]
    # These only report that their caller asked for what is not there.
    frames = [frame for frame in frames if frame.function not in ("__getattr__", "__getattribute__", "__getitem__")]
    module = installed_module(frames[-1].path) if frames and frames[-1].language == "python" else None
    if module is None or any(codebase.repository_path(frames[-1]) for codebase in packages.own):
        return None
    names = distributions_of(module)
    depth = sum(installed_module(frame.path) == module for frame in frames)
    is_own = any(codebase.package in names for codebase in packages.own)
    if is_own or module in RULES["clients"] or (module in RULES["general"] and depth < _DEEP):
        return None
    installed = inquiry.report.environment.packages
    name = next((name for name in names if name in installed), names[0])
    repository = packages.repository_of(name) or RULES["trackers"].get(names[0])
    version = installed[name].version if name in installed else None
    return OtherProject(name, version, frames[-1], f"https://github.com/{repository}/issues" if repository else None)
