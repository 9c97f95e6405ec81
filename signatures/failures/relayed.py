"""Find the failure behind a wrapper: the one that its message quotes, or an error logged before it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from signatures.failures.error_lines import EXCEPTION, REPR
from signatures.failures.root_cause import is_wrapper
from signatures.failures.sighting import FailureForm, Sighting
from signatures.rules import read_rules
from signatures.text.line import Line

_QUOTATIONS = [re.compile(rule, re.MULTILINE) for rule in read_rules("relayed")]


def without_aftermath(untyped: list[Sighting], others: Iterable[Sighting], lines: Sequence[Line]) -> list[Sighting]:
    """Drop the errors that were logged after a wrapper exception in the same output, since a cause comes first."""
    first_in_block: dict[int, int] = {}
    for wrapper in others:
        if wrapper.type and wrapper.first < len(lines) and not wrapper.survived and is_wrapper(wrapper):
            first_in_block.setdefault(lines[wrapper.first].block, wrapper.first)
    return [
        sighting
        for sighting in untyped
        if sighting.evidence != FailureForm.LOGGED
        or sighting.first < first_in_block.get(lines[sighting.first].block, len(lines))
    ]


def read_relayed(sightings: Iterable[Sighting]) -> Iterator[Sighting]:
    """Yield the failures that wrappers quote."""
    for outer in filter(is_wrapper, sightings):
        if match := next(filter(None, (pattern.search(outer.message) for pattern in _QUOTATIONS)), None):
            text = match["message"]
            typed = REPR.match(text) or EXCEPTION.match(text)
            name, message = (typed["type"], typed["message"] or "") if typed else (None, text)
            yield Sighting(
                FailureForm.MENTION if typed else FailureForm.MESSAGE, outer.first, outer.last, name, message
            )
