"""What the search keeps of a report. A new report and a stored one take the same form, so they compare alike."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from index.search.boilerplate import line_keys, without_boilerplate
from index.search.generic import is_listed_generic, names_in
from index.search.keywords import keywords
from index.search.terms import Field, Terms, pack
from signatures.facts import Failure, Frame, Report
from signatures.fingerprint.paths import import_names

_SUMMARY_CHARACTERS = 1200
_MESSAGE_CHARACTERS = 400
_KEYWORD_CHARACTERS = 8000
_OTHER_FAILURES = 3
_TITLE_WEIGHT = 3
# Of a `raise` that spans lines, older Pythons print the last, which is the end of its message.
_RAISE = re.compile(r"""raise [\w.]+\(|f?["']|\)$""")


@dataclass(frozen=True, slots=True)
class Profile:
    title: str = ""
    author: str = ""
    error: str = ""
    """The root cause's type and masked message. Empty without one, or where only a wrapper was pasted."""
    error_digest: str = ""
    quote: str = ""
    """The error's first line, as it was pasted."""
    stack: Sequence[str] = ()
    own_stack: Sequence[str] = ()
    """The stack without the frames of other packages."""
    is_fixed_raise: bool = False
    """The project's own code raises this on purpose, with a message that names nothing of the case at hand."""
    is_survived: bool = False
    """The program logged the error and went on, so the report may be about something else."""
    has_frames: bool = False
    """True with an empty stack where the failure ran through nothing but the reporter's own scripts."""
    other_errors: Sequence[str] = ()
    """The error digests of the report's other failures."""
    model: str | None = None
    quantization: str | None = None

    def is_generic(self, listed: Iterable[str]) -> bool:
        """Whether the error has many causes, as far as can be told without earlier reports."""
        return bool(self.error) and (self.is_survived or is_listed_generic(self.error, listed))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, slots=True)
class Analysis:
    profile: Profile
    terms: Terms
    summary: str
    """The text to embed: the title, the error and the reporter's own words."""


def analyse(
    report: Report, author: str, repeats: Callable[[Sequence[str]], Sequence[int]], package: str = ""
) -> Analysis:
    """Reduce a report to what the search compares. `repeats` tells how many earlier reports have each line."""
    failures = [failure for failure in report.failures if not failure.is_wrapper][: 1 + _OTHER_FAILURES]
    profile = _profile(report, author, failures, package)
    words = without_boilerplate(report.prose, repeats)
    errors = "\n".join(_error_line(failure, failure.message) for failure in failures)
    title = keywords(report.title)
    crash_site = " ".join(frame.rpartition("/")[2] for frame in profile.stack[-3:])
    terms = pack(
        {
            Field.TEXT: title * _TITLE_WEIGHT + keywords(f"{errors}\n{crash_site}\n{words[:_KEYWORD_CHARACTERS]}"),
            Field.TITLE: title,
            Field.MESSAGE: set(keywords(profile.error)),
            Field.FRAME: set(profile.stack),
            Field.FINGERPRINT: {failure.fingerprint.error_digest for failure in failures},
            Field.LINE: line_keys(report.prose),
        }
    )
    root_error = errors.partition("\n")[0]
    summary = "\n".join(part for part in (report.title, root_error, words) if part)
    return Analysis(profile, terms, summary[:_SUMMARY_CHARACTERS])


def _profile(report: Report, author: str, failures: Sequence[Failure], package: str) -> Profile:
    if not failures:
        return Profile(report.title, author)
    root, *others = failures
    error = _error_line(root, root.fingerprint.message)
    counted = [frame for frame, reason in zip(root.frames, root.fingerprint.left_out, strict=True) if not reason]
    own = {key: frame for key, frame in zip(root.fingerprint.stack, counted, strict=True) if _is_own(frame, package)}
    return Profile(
        title=report.title,
        author=author,
        error=error,
        error_digest=root.fingerprint.error_digest,
        quote=_error_line(root, root.message.strip().partition("\n")[0]),
        stack=list(root.fingerprint.stack),
        own_stack=[key for key in root.fingerprint.stack if key in own],
        is_fixed_raise=bool(own) and _is_own(root.frames[-1], package) and _is_fixed_raise(root.frames[-1], error),
        is_survived=root.is_survived,
        has_frames=bool(root.frames),
        other_errors=[failure.fingerprint.error_digest for failure in others],
        model=report.environment.model,
        quantization=report.environment.quantization,
    )


def _is_own(frame: Frame, package: str) -> bool:
    """A frame is the project's unless it lies under the import root of another package."""
    return frame.file == frame.path or frame.language == "native" or frame.file.startswith(import_names(package))


def _is_fixed_raise(frame: Frame, error: str) -> bool:
    source = (frame.source or "").lower()
    return _RAISE.match(source) is not None and all(name in source for name in names_in(error))


def _error_line(failure: Failure, message: str) -> str:
    name = (failure.type or "").rpartition(".")[2]
    return ": ".join(part for part in (name, " ".join(message[:_MESSAGE_CHARACTERS].split())) if part)
