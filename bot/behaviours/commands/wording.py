"""The parts of replies that come from checks on the code."""

from collections.abc import Iterable

from index.code import evidence
from index.code.facts import Build
from signatures.facts import Language


def in_language(sentences: Iterable[str], language: Language) -> list[str]:
    return [getattr(each, "zh", each) if language == "zh" else each for each in dict.fromkeys(sentences)]


def name_of_build(build: Build, language: Language) -> str:
    """Empty for a build that cannot be told. The traceback outranks the stated version."""
    if build.stated and build.agreement != "contradicts":
        return build.stated
    return in_language([evidence.code(build.releases, build.commits)], language)[0]
