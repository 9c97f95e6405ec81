"""Pair stacks with errors that were printed or pasted separately."""

import re
from collections.abc import Sequence
from itertools import pairwise

from signatures.failures.sighting import FailureForm, Sighting
from signatures.text.line import Line

# A native stack follows its error, after some debugger chatter or the rest of a long message.
_MAX_LINES_ABOVE = 25
_MAX_LINES_BELOW = 4
_MIN_LONE_FRAMES = 2

_RAISE = re.compile(r"raise (?:\w+\.)*+([A-Z]\w*)\(")
_JAVA_ERROR = re.compile(
    r"(?:Caused by: )?(?:(?P<type>(?:[a-z]\w{0,60}+\.){1,12}+[A-Z][\w$]{1,100}+)(?:: |$))?(?P<message>.*)"
)
_THREAD_DUMP = re.compile(r'java\.lang\.Thread\.State|- (?:waiting|locked|parking)|"[^"]{1,200}" .{0,60}(?:prio|tid)=')


def pair_up(sightings: list[Sighting], lines: Sequence[Line]) -> list[Sighting]:
    ordered = _attach_native_stacks(sorted(sightings, key=lambda sighting: sighting.first))
    _name_java_stacks(ordered, lines)
    _mark_outer_exceptions(ordered, lines)
    return _drop_fragments(complete_python_stacks(ordered, (FailureForm.ERROR_LINE, FailureForm.MENTION)))


def _attach_native_stacks(ordered: list[Sighting]) -> list[Sighting]:
    kept: list[Sighting] = []
    for sighting in ordered:
        is_native_stack = sighting.evidence == FailureForm.STACK_ONLY and not sighting.has_python_frames
        above = kept[-1] if kept else None
        if not (is_native_stack and above and sighting.first - above.last <= _MAX_LINES_ABOVE):
            kept.append(sighting)
            continue
        if len(above.frames) <= 1 and not above.has_python_frames and sighting.frames:
            above.frames = sighting.frames
            if above.type:
                above.evidence = FailureForm.TRACEBACK
            elif above.evidence in (FailureForm.ERROR_LINE, FailureForm.MENTION):
                above.evidence = FailureForm.CRASH
        above.last = sighting.last
    return kept


def _name_java_stacks(ordered: list[Sighting], lines: Sequence[Line]) -> None:
    """Take the line above a Java stack as its error, whatever the class is called."""
    for stack in ordered:
        if stack.evidence != FailureForm.STACK_ONLY or not stack.first or not lines[stack.first].text.startswith("at "):
            continue
        above = lines[stack.first - 1]
        is_java = sum(frame.path.endswith(".java") for frame in stack.frames) >= _MIN_LONE_FRAMES
        is_same_paste = above.block == lines[stack.first].block and not above.text.endswith(":")
        if is_java and is_same_paste and above.text and not _THREAD_DUMP.match(above.text):
            error = next(_JAVA_ERROR.finditer(above.text))
            stack.evidence, stack.first = FailureForm.TRACEBACK, above.number
            stack.type, stack.message = error["type"], error["message"]


def _mark_outer_exceptions(ordered: list[Sighting], lines: Sequence[Line]) -> None:
    """Demote an exception that is followed by its cause, as Java and .NET print them."""
    for outer, inner in pairwise(ordered):
        if inner.first < len(lines) and lines[inner.first].text.startswith(("Caused by", "--->")):
            outer.aside = "caused by the next exception"


def complete_python_stacks(sightings: list[Sighting], kinds: tuple[FailureForm, ...]) -> list[Sighting]:
    """Give a stack without an error line the error of these kinds right below it, or else the report's only one."""
    ordered = sorted(sightings, key=lambda sighting: sighting.first)
    lone_errors = [s for s in ordered if not s.frames and s.evidence in kinds and not s.survived]
    candidates = {id(sighting) for sighting in lone_errors}
    is_only_stack = len({sighting.frames[-1] for sighting in ordered if sighting.has_python_frames}) == 1
    only_error = _only_error(lone_errors) if is_only_stack else None
    taken = set()
    for stack, below in zip(ordered, [*ordered[1:], None], strict=False):
        if stack.evidence != FailureForm.STACK_ONLY or not stack.has_python_frames:
            continue
        is_adjacent = below and id(below) in candidates and below.first - stack.last <= _MAX_LINES_BELOW
        error = below if is_adjacent else only_error
        if error and _may_have_raised(stack, error):
            stack.evidence, stack.type, stack.message = FailureForm.TRACEBACK, error.type or stack.type, error.message
            taken.add(id(error))
        stack.type = stack.type or _raised_type(stack)
    return [sighting for sighting in ordered if id(sighting) not in taken]


def _only_error(errors: list[Sighting]) -> Sighting | None:
    types = {(error.type or "").rpartition(".")[2] for error in errors}
    return min(errors, key=lambda error: error.evidence) if len(types) == 1 else None


def _may_have_raised(stack: Sighting, error: Sighting) -> bool:
    expected = stack.type or _raised_type(stack)
    return not expected or error.evidence == FailureForm.MESSAGE or expected == (error.type or "").rpartition(".")[2]


def _raised_type(stack: Sighting) -> str | None:
    """The exception type named by the innermost `raise` or `assert`."""
    source = stack.frames[-1].source or ""
    raised = _RAISE.match(source)
    return raised[1] if raised else "AssertionError" if source.startswith("assert ") else None


def _drop_fragments(ordered: list[Sighting]) -> list[Sighting]:
    """Drop frames without an error or a header, unless there are several and the report has no whole stack."""
    has_whole_stack = any(sighting.frames and sighting.evidence != FailureForm.STACK_ONLY for sighting in ordered)

    def is_fragment(stack: Sighting) -> bool:
        if stack.has_header:
            return not stack.frames
        return has_whole_stack or len(stack.frames) < _MIN_LONE_FRAMES

    return [s for s in ordered if s.evidence != FailureForm.STACK_ONLY or not is_fragment(s)]
