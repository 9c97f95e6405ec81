"""What all probes share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from index.code.trees import Tree
from index.names.reading import Name
from index.names.scope import Definition, Scope, Unreadable

State = Literal["present", "conditional", "absent", "unseen", "no-owner", "unknown"]
"""`conditional`: it is in the source, and may still be missing when the program runs.
`unseen`: it is not in the package's own source, but a foreign base class or computed names may supply it."""


@dataclass(frozen=True, slots=True)
class Sighting:
    state: State
    file: str | None = None
    """The module that has the name, or else its owner."""
    line: int | None = None
    foreign_bases: tuple[Definition, ...] = ()

    @property
    def has(self) -> bool:
        return self.state in ("present", "conditional")

    @property
    def lacks(self) -> bool:
        return self.state in ("absent", "unseen")


UNKNOWN = Sighting("unknown")
NO_OWNER = Sighting("no-owner")


class Probe(ABC):
    """Serves one question, and may remember where earlier versions had the owner."""

    def __init__(self, name: Name) -> None:
        self.name = name
        self.word = name.subject
        """Text that a file must have in order to define the name."""
        self.consulted: set[str] = set()

    def look(self, tree: Tree) -> Sighting:
        scope = Scope(tree)
        try:
            return self._look(scope)
        except Unreadable:
            return UNKNOWN
        finally:
            self.consulted |= scope.consulted

    def may_be_in(self, tree: Tree) -> bool:
        """A quick guess without parsing: whether any file that was consulted so far spells the name."""
        sources = filter(None, map(tree.read_module, self.consulted))
        return any(self.word in "\n".join(source.lines) for source in sources)

    def is_nowhere_in(self, tree: Tree) -> bool:
        """Whether the package could not even compute the name. Needed to call it absent."""
        return tree.containing(self.word) == []

    def is_in_a_namesake(self, tree: Tree) -> bool:
        """Whether another class or function that is called like the owner has the name."""
        return False

    def neighbours(self, tree: Tree) -> set[str]:
        """The other names that the owner has, among which a misspelt one may be found."""
        return set()

    @abstractmethod
    def _look(self, scope: Scope) -> Sighting: ...


def agreed(sightings: Sequence[Sighting]) -> Sighting:
    """One answer for several owners of the same name."""
    owned = [sighting for sighting in sightings if sighting.state != "no-owner"]
    if len({sighting.state for sighting in owned}) <= 1:
        return owned[0] if owned else NO_OWNER
    if all(sighting.has for sighting in owned):
        return replace(owned[0], state="conditional")
    return replace(owned[0], state="unseen") if all(sighting.lacks for sighting in owned) else UNKNOWN
