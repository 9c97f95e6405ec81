"""A probe looks for one name in its owner, in one version of the code."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from index.code.layout import is_auxiliary
from index.code.trees import Tree
from index.names.reading import Name

NameState = Literal["present", "conditional", "absent", "unseen", "no-owner", "unknown"]
"""`conditional`: it is in the source, and may still be missing when the program runs.
`unseen`: it is not in the owner's source, but a foreign base class or computed names may supply it."""


class UnreadableSource(Exception):
    """The answer depends on a file that does not parse or is too large, or on a search that cannot be made."""


@dataclass(frozen=True, slots=True)
class NameSighting:
    state: NameState
    file: str | None = None
    """The path of the file that has the name, or else its owner."""
    is_switched: bool = False
    """Only some platforms or settings get the name, so having this version is not enough."""

    @property
    def has(self) -> bool:
        return self.state in ("present", "conditional")

    @property
    def lacks(self) -> bool:
        return self.state in ("absent", "unseen")


UNKNOWN = NameSighting("unknown")
NO_OWNER = NameSighting("no-owner")


class Probe(ABC):
    """Serves one question, and may remember where other versions had the owner.

    Every method but `look` and `may_be_in` may raise `UnreadableSource`.
    """

    def __init__(self, name: Name) -> None:
        self.name = name
        self.word = name.subject
        """Text that a file must have in order to define the name."""
        self.is_owner_certain = True
        """False where the owner is a function of which another package may well have a namesake."""

    @abstractmethod
    def look(self, tree: Tree) -> NameSighting: ...

    def may_be_in(self, tree: Tree) -> bool:
        """A quick guess, without parsing, at whether a version has the name."""
        return False

    # What stands in the way of a claim of absence

    def is_built(self, tree: Tree) -> bool:
        """Whether something shows that a version generates or compiles this very name."""
        return False

    def may_supply(self, tree: Tree) -> bool:
        """Whether it is built, or may be made at run time."""
        return self.is_built(tree)

    def gaps(self, tree: Tree) -> set[str]:
        """What could give the owner any name, or hide one: foreign base classes, decorators, computed tables."""
        return set()

    def may_have_hidden(self, before: Tree, after: Tree) -> bool:
        """Whether a change closed a gap, so that a name which it shows for the first time may be older."""
        return bool(self.gaps(before) - self.gaps(after))

    def is_nowhere_in(self, tree: Tree, build: Tree) -> bool:
        """Whether nothing that is shipped, in any language, spells the name. `build` is the version that failed."""
        return False

    def is_in_a_namesake(self, tree: Tree) -> bool:
        """Whether another class or function that is called like the owner has the name."""
        return False

    # What to write instead

    def neighbours(self, tree: Tree) -> set[str]:
        """The other names that the owner has."""
        return set()

    def definition(self, tree: Tree, word: str) -> Sequence[str]:
        """The lines that define one of the owner's names, by which a renamed one is recognised."""
        return ()

    def in_its_place(self, before: Tree, after: Tree) -> set[str]:
        """The names that a change left where this one stood, and that must therefore mean the same."""
        return set()

    def usable(self, tree: Tree, word: str) -> str | None:
        """How to write another name in place of this one. None if the version does not have it."""
        return word if word in self.neighbours(tree) else None

    def elsewhere(self, tree: Tree, before: Tree | None) -> str | None:
        """The dotted path at which a version has the same thing. `before` is a version that had it in the old place."""
        return None


def agreed(sightings: Sequence[NameSighting]) -> NameSighting:
    """One answer for several owners of the same name."""
    owned = [sighting for sighting in sightings if sighting.state != "no-owner"]
    if len({sighting.state for sighting in owned}) <= 1:
        return owned[0] if owned else NO_OWNER
    if all(sighting.has for sighting in owned):
        return replace(owned[0], state="conditional")
    return replace(owned[0], state="unseen") if all(sighting.lacks for sighting in owned) else UNKNOWN


def is_shipped(path: str) -> bool:
    """Whether a file can end up in the product, as vendored code does and tests and docs do not."""
    return not is_auxiliary(re.sub(r"(?:^|(?<=/))(?:third_party|3rdparty|vendor)(?=/)", "inner", path))


def is_unspelt(text: str, tree: Tree, build: Tree) -> bool:
    """Whether a version has a text nowhere. An unreadable file may have it, unless the failing build had that file."""
    found = tree.search(text, is_shipped)
    return not found.paths and all(build is not tree and tree.key(path) == build.key(path) for path in found.unseen)


def lines_with(tree: Tree, text: str, within: Callable[[str], bool]) -> list[tuple[str, str]]:
    """Each path and line that has a text. Files that cannot be read are left out."""
    sources = ((path, tree.read(path)) for path in tree.search(text, within).paths)
    return [(path, line) for path, source in sources if source for line in source.lines if text in line]
