"""Compute a fingerprint that identifies a failure on any machine."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence

from signatures.facts import Fingerprint, Frame
from signatures.fingerprint.message import BARE_MESSAGE, mask_message
from signatures.fingerprint.paths import Owner, PlacedFrame
from signatures.rules import read_pattern

FINGERPRINT_VERSION = 3
"""Raise it with any change, in code or rules, that alters the fingerprint of a report that was read correctly."""

# Outer frames differ between the ranks of one job, and between the ways of starting it.
DIGEST_DEPTH = 5

_PLUMBING = read_pattern("plumbing")
_PORTABLE_ERROR = read_pattern("portable_errors")
_COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>")
_LEFT_OUT = {
    Owner.USER: "the reporter's own script",
    Owner.STANDARD_LIBRARY: "standard library",
    Owner.GENERATED: "generated code",
}
# Python names the class in "Model.forward() missing 1 required argument" only since 3.10.
_CLASS_OF_CALLEE = re.compile(r"^[\w.<>]{1,200}\.(?=\w{1,200}\(\) (?:missing|got|takes))")


def take_fingerprint(error_type: str | None, message: str, placed: Sequence[PlacedFrame]) -> Fingerprint:
    masked = mask_message(message)
    is_overflow = masked.startswith("maximum recursion depth exceeded")
    left_out = _reasons_to_leave_out(placed, is_overflow=is_overflow)
    counted = [pair for pair, reason in zip(placed, left_out, strict=True) if reason is None]
    substance = _CLASS_OF_CALLEE.sub("", masked)
    if placed and not substance:
        # A bare `assert` has no message, and its condition is all that tells it from its neighbours.
        innermost, _ = placed[-1]
        substance = innermost.source or _short_key(innermost)
    is_portable = _PORTABLE_ERROR.match(message) or BARE_MESSAGE.match(message)
    error = ["" if is_portable else (error_type or "").rpartition(".")[2], substance]
    keys = [_short_key(frame) for frame, _ in counted]
    return Fingerprint(
        digest=_digest([*error, *(sorted(set(keys)) if is_overflow else keys)[-DIGEST_DEPTH:]]),
        error_digest=_digest(error),
        message=masked,
        stack=tuple(_key(*pair) for pair in counted),
        left_out=tuple(left_out),
    )


def _reasons_to_leave_out(placed: Sequence[PlacedFrame], *, is_overflow: bool) -> list[str | None]:
    reasons: list[str | None] = []
    previous_key, has_python = None, False
    calls = Counter(map(_call_site, (frame for frame, _ in placed)))
    has_cycle = is_overflow and any(count > 1 for count in calls.values())
    recursive: set[str] = set()
    for frame, owner in placed:
        key = _key(frame, owner)
        reason = _LEFT_OUT.get(owner) or _uninformative(frame, key)
        if not reason and frame.language == "native" and has_python:
            reason = "native frames depend on the build"
        if not reason and previous_key and _is_same_call(frame, key, previous_key):
            reason = "same function as the frame before"
        if not reason and key in recursive:
            reason = "recursion, whose depth varies"
        if not reason and has_cycle and calls[_call_site(frame)] == 1:
            reason = "outside the endless recursion"
        if not reason:
            previous_key, has_python = key, has_python or frame.language == "python"
            if calls[_call_site(frame)] > 1:
                recursive.add(key)
        reasons.append(reason)
    return reasons


def _call_site(frame: Frame) -> tuple[str, int | None, str | None]:
    return frame.file, frame.line, frame.function


def _uninformative(frame: Frame, key: str) -> str | None:
    if frame.function in _COMPREHENSIONS:
        return "comprehension, which newer Pythons inline"
    if frame.language == "native" and not frame.function and not frame.line:
        return "no symbol"
    return "plumbing" if _PLUMBING.match(key) else None


def _is_same_call(frame: Frame, key: str, previous_key: str) -> bool:
    # Markdown swallows `<listcomp>` as it does `<module>`, but a module does not import itself.
    is_nameless = not frame.function and key.partition(":")[0] == previous_key.partition(":")[0]
    return key == previous_key or is_nameless


def _key(frame: Frame, owner: Owner) -> str:
    folders = frame.file.split("/")
    if frame.language == "native":
        return f"{folders[-1]}:{frame.function or ''}"
    if folders[0] == "transformers_modules":  # Model code, cached under the model's name and revision.
        folders = [folders[0], folders[-1]]
    file = "/".join(folders[-2:] if owner == Owner.UNKNOWN else folders)
    return f"{file}:{frame.function or '<module>'}"


def _short_key(frame: Frame) -> str:
    """A frame's key that does not depend on the import root or on debug information."""
    if frame.language == "native":
        return frame.function or frame.file.rpartition("/")[2]
    return "/".join(_key(frame, Owner.INSTALLED).split("/")[-2:])


def _digest(parts: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]
