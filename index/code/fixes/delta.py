"""The lines that a change adds and removes, whatever stands around them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher

from index.code.fixes.marks import Versions, code_lines


@dataclass(frozen=True, slots=True)
class Delta:
    added: Counter[str]
    removed: Counter[str]

    @classmethod
    def of(cls, files: Iterable[Versions]) -> "Delta":
        """A line that only moves, within a file or between two, is neither added nor removed."""
        balance: Counter[str] = Counter()
        for before, after in files:
            balance.update(code_lines(after))
            balance.subtract(Counter(code_lines(before)))
        return cls(+balance, -balance)

    def inverse(self) -> "Delta":
        return Delta(self.removed, self.added)

    def includes(self, other: "Delta") -> bool:
        return bool(other.added or other.removed) and other.added <= self.added and other.removed <= self.removed


def deletes_exactly(files: Iterable[Versions], lines: Counter[str]) -> bool:
    """Whether these lines were cut out, with their neighbours kept and nothing put in their place."""
    deleted: Counter[str] = Counter()
    for before, after in files:
        old_lines = code_lines(before)
        for action, start, end, _, _ in SequenceMatcher(None, old_lines, code_lines(after)).get_opcodes():
            if action == "delete" and (block := Counter(old_lines[start:end])) <= lines:
                deleted += block
    return lines <= deleted
