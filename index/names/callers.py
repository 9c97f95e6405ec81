"""Finds the release in which a package stopped using another's name."""

from index.code.facts import Build
from index.code.trees import Tree, Trees
from index.names.probe import UNKNOWN, NameSighting, Probe, UnreadableSource
from index.names.reading import Name
from index.names.spelling import whole_word
from index.names.story import NameStory
from index.names.timeline import NameTimeline

_MOST_TRIED = 8


class _DisuseProbe(Probe):
    """Has the name where a module no longer spells it."""

    def __init__(self, name: Name, module: str) -> None:
        super().__init__(name)
        self._module, self._spelt = module, whole_word(name.subject)

    def look(self, tree: Tree) -> NameSighting:
        source = tree.read_module(self._module)
        if source is None:
            return UNKNOWN
        code = (line.partition("#")[0] for line in source.lines if self.word in line)
        return NameSighting("absent" if any(map(self._spelt.search, code)) else "present")


def end_of_use(name: Name, module: str, build: Build, trees: Trees) -> NameStory | None:
    """The first version after a build whose `module` does without the name.

    The story is `present` if the newest version still uses it, and None if that cannot be told.
    """
    timeline = NameTimeline(trees, _DisuseProbe(name, module))
    newest_first = [*trees.of_build(build)[-1:], *timeline.versions[::-1][:_MOST_TRIED]]
    try:
        start = next((tree for tree in newest_first if timeline.look(tree).lacks), None)
        if start and (turn := timeline.next_with(start)):
            is_in_latest = all(timeline.look(latest).has for latest in timeline.versions[-1:])
            return NameStory("removed", turn, timeline.commit_of(turn), is_in_latest=is_in_latest)
        return NameStory("present") if start and timeline.newest and timeline.look(timeline.newest).lacks else None
    except UnreadableSource:
        return None
