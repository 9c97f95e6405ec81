"""Narrows a range of changes by a person's tests. It splits by weight, and prefers builds that need no compiling."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from math import ceil, log2
from typing import Literal, Self

from index.git.commits import Commit
from index.git.history import History
from index.regression.span import Contents, contents_of

Answer = Literal["good", "bad", "skip"]
_OPPOSITE: dict[Answer, Answer] = {"good": "bad", "bad": "good"}
SPARE_STEPS = 2
"""How many more steps than plain halving it may take when the weights mislead."""
_EVEN_SHARE = 0.1
"""Of the weight, spread over all changes, since a suspect's weight is only a guess."""


class Contradiction(ValueError):
    """No change fits all the answers."""


@dataclass(frozen=True, slots=True)
class Bisection:
    history: History
    left: Sequence[Commit]
    """The changes that may be the cause, the trunk's in order and then any that only a branch has."""
    weights: Mapping[str, float]
    steps_allowed: int
    tried: frozenset[str] = frozenset()
    assumed: Mapping[Answer, str] = field(default_factory=dict)
    """The ends that nobody has tested, by what they are taken to be. The result may rest on them."""

    @classmethod
    def start(
        cls,
        history: History,
        changes: Sequence[Commit],
        weights: Mapping[str, float],
        assumed: Mapping[Answer, str] | None = None,
    ) -> Self:
        total = sum(weights.values()) or 1
        even = _EVEN_SHARE / len(changes)
        mixed = {each.sha: (1 - _EVEN_SHARE) * weights.get(each.sha, 0) / total + even for each in changes}
        return cls(history, changes, mixed, ceil(log2(len(changes))) + SPARE_STEPS, assumed=assumed or {})

    def after(self, build: str, answer: Answer) -> Self:
        """An answer that refutes an assumed end leaves no change, and only that end in `assumed`.

        Raises `Contradiction` if it refutes what was tested.
        """
        if answer == "skip":
            return replace(self, tried=self.tried | {build})
        has, opposite = contents_of(self.history, build).has, _OPPOSITE[answer]
        left = [each for each in self.left if has(each.sha, self.history.position(each.sha)) == (answer == "bad")]
        if not left and self.left and opposite in self.assumed:
            return replace(self, left=[], tried=self.tried | {build}, assumed={opposite: build})
        if not left:
            raise Contradiction
        is_confirmed = len(left) < len(self.left) or build == self.assumed.get(answer)
        assumed = {said: end for said, end in self.assumed.items() if not (is_confirmed and said == answer)}
        allowed = max(self.steps_allowed - 1, ceil(log2(len(left))))
        return replace(self, left=left, steps_allowed=allowed, tried=self.tried | {build}, assumed=assumed)

    @property
    def found(self) -> Commit | None:
        return self.left[0] if len(self.left) == 1 and not self.assumed else None

    @property
    def steps_left(self) -> int:
        """Estimate the number of tests still to run."""
        weights = [self.weights[each.sha] for each in self.left]
        total = sum(weights)
        entropy = -sum(weight / total * log2(weight / total) for weight in weights)
        return max(round(entropy), 1) if len(weights) > 1 else 0

    def next_build(self, ready_made: Iterable[Collection[str]] = ()) -> str | None:
        """Return the commit to try, or None if no untried build can tell more. An assumed end comes last.

        `ready_made` has the commits that need no compiling, the most convenient kind first.
        """
        untried_ends = (end for end in self.assumed.values() if end not in self.tried)
        return (self._best_split(ready_made) or next(untried_ends, None)) if self.left else None

    def _best_split(self, ready_made: Iterable[Collection[str]]) -> str | None:
        splitter, most = _Splitter(self), 2 ** (self.steps_allowed - 1)
        splits: list[tuple[str, int, float]] = []
        for builds in (*ready_made, [each.sha for each in self.left]):
            splits = [(build, *splitter.split(build)) for build in builds if build not in self.tried]
            splits = [each for each in splits if 0 < each[1] < len(self.left)]
            if safe := [each for each in splits if max(each[1], len(self.left) - each[1]) <= most]:
                return min(safe, key=lambda each: abs(each[2] - 0.5))[0]
        return min(splits, key=lambda each: abs(2 * each[1] - len(self.left)), default=(None,))[0]


class _Splitter:
    """Tells how many of the remaining changes a build has, and their share of the weight, from running sums."""

    def __init__(self, bisection: Bisection) -> None:
        history = self._history = bisection.history
        self._left = {each.sha: history.position(each.sha) for each in bisection.left}
        self._positions = [position for position in self._left.values() if position is not None]
        self._weights = bisection.weights
        self._sums = [0.0, *accumulate(bisection.weights[sha] for sha in self._left)]

    def split(self, build: str) -> tuple[int, float]:
        position = self._history.position(build)
        contents = contents_of(self._history, build) if position is None else Contents(position)
        count, trunk = bisect_right(self._positions, contents.reach), Contents(contents.reach)
        beyond = [sha for sha in contents.extra if sha in self._left and not trunk.has(sha, self._left[sha])]
        return count + len(beyond), (self._sums[count] + sum(self._weights[sha] for sha in beyond)) / self._sums[-1]
