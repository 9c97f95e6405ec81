"""Puts the evidence about code into words."""

from collections.abc import Iterable

from bot.render.wording import Message, Wording
from index.code.evidence import Evidence, name_of_code
from index.code.facts import Build

_say = Wording(__name__)


def told(evidence: Evidence) -> Message:
    values = {name: told(value) if isinstance(value, Evidence) else value for name, value in evidence.values}
    return _say(evidence.kind, **values)


def each_told(evidence: Iterable[Evidence]) -> list[Message]:
    """One sentence for each piece of evidence, without repeats."""
    return [told(each) for each in dict.fromkeys(evidence)]


def in_english(evidence: Iterable[Evidence]) -> list[str]:
    return [str(told(each)) for each in evidence]


def name_of_build(build: Build) -> Message | str:
    """The stated version, or what the traceback fits where that contradicts it. Empty for an unknown build."""
    if build.stated and build.agreement != "contradicts":
        return build.stated
    return told(name_of_code(build.releases, build.commits)) if build.releases or build.commits else ""


def how_checked(steps: Iterable[Message]) -> Message | None:
    """The folded list at the end of a comment."""
    listed = list(steps)
    return _say("how-checked", steps=listed) if listed else None
