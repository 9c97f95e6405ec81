"""The steps behind an answer about code, as values. Their sentences are in `bot/render/evidence.toml`.

They go into comments, so they hold validated versions, hashes and numbers, never a report's own text.
"""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Evidence:
    kind: str
    values: tuple[tuple[str, object], ...] = ()
    """Hashable, so that repeats can be dropped. A value may be evidence itself, such as the name of some code."""


def evidence(kind: str, /, **values: object) -> Evidence:
    return Evidence(kind, tuple(values.items()))


def short_commit(sha: str) -> str:
    return f"`{sha[:9]}`"


def name_of_code(releases: Sequence[str], stretch: tuple[str, str] | None = None) -> Evidence:
    """Name the releases where there are any, and otherwise the commits."""
    if len(releases) > 3:
        return evidence("release-span", count=len(releases), first=releases[0], last=releases[-1])
    if releases or stretch is None:
        return evidence("releases", releases=tuple(releases))
    first, last = map(short_commit, stretch)
    return evidence("commit" if first == last else "commits", first=first, last=last)
