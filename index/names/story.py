"""What became of a name that a build lacks: it came later, it went earlier, or it never was."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Literal

from index.code.facts import Build
from index.code.trees import Tree, Trees
from index.git.commits import Commit
from index.names.probes.base import Probe
from index.names.probes.members import AttributeProbe, CallProbe, FeatureProbe, MemberProbe, RequestFieldProbe
from index.names.probes.modules import ExportProbe, ModuleProbe
from index.names.probes.values import ChoiceProbe, FlagProbe, ModelProbe
from index.names.reading import Kind, Name
from index.names.replacement import replacement_of
from index.names.scope import Unreadable
from index.names.timeline import Timeline, Turn

_PROBES: dict[Kind, type[Probe]] = {
    "module": ModuleProbe,
    "import": ExportProbe,
    "module-attribute": ExportProbe,
    "attribute": AttributeProbe,
    "keyword": CallProbe,
    "argument-count": CallProbe,
    "required-argument": CallProbe,
    "flag": FlagProbe,
    "command": FlagProbe,
    "choice": ChoiceProbe,
    "architecture": ModelProbe,
    "model-type": ModelProbe,
    "model-family": ModelProbe,
    "feature": FeatureProbe,
}
_CLOSE_SPELLING = 0.88


@dataclass(frozen=True, slots=True)
class Story:
    change: Literal["added", "removed", "absent", "present"]
    """`present`: the build has the name, so other code must have run."""
    turn: Turn | None = None
    commit: Commit | None = None
    is_proved: bool = True
    """False where neither the build nor the error shows that the reporter lacks an added name."""
    is_in_latest: bool = True
    is_public: bool = True
    """False where the owner is a function that another package may well have a namesake of."""
    instead: str | None = None
    """The replacement of a removed name, or the likely spelling of an absent one."""

    @property
    def release(self) -> str | None:
        return self.turn.release if self.turn else None


def story_of(name: Name, build: Build, trees: Trees) -> Story | None:
    """None where the owner is not in this package, or its source does not settle the matter."""
    newest = trees.default_branch() or next((trees.release(each.version) for each in trees.releases[-1:]), None)
    if newest is None:
        return None
    try:
        probe = RequestFieldProbe(name, newest) if name.kind == "request-field" else _PROBES[name.kind](name)
        timeline, builds = Timeline(trees, probe), trees.of_build(build)
        story = _from_build(timeline, builds) if builds else _from_newest(timeline)
    except Unreadable:
        return None
    return story and replace(story, is_public=probe.is_public if isinstance(probe, MemberProbe) else True)


def _from_build(timeline: Timeline, builds: list[Tree]) -> Story | None:
    # The error rules out those versions of the build that have the name.
    builds = [*builds[:1], *builds[1:][-3:]]
    lacking = [tree for tree in builds if timeline.look(tree).lacks]
    if not lacking:
        is_present = all(timeline.look(tree).state == "present" for tree in builds)
        turn = timeline.last_without(builds[0]) if is_present else None
        return Story("present", turn, timeline.commit_of(turn)) if turn else None
    start = lacking[-1]
    if turn := timeline.next_with(start):
        return _added(timeline, turn, is_proved=True)
    return _gone(timeline, start)


def _from_newest(timeline: Timeline) -> Story | None:
    newest = timeline.newest
    if newest is None:
        return None
    sighting = timeline.look(newest)
    if sighting.lacks:
        return _gone(timeline, newest)
    turn = timeline.last_without(newest) if sighting.has else None
    if turn is None:
        return None
    cannot_fail = sighting.state == timeline.look(turn.after).state == "present"
    return _added(timeline, turn, is_proved=cannot_fail)


def _added(timeline: Timeline, turn: Turn, *, is_proved: bool) -> Story:
    is_in_latest = all(timeline.look(latest).has for latest in timeline.versions[-1:])
    return Story("added", turn, timeline.commit_of(turn), is_proved, is_in_latest)


def _gone(timeline: Timeline, start: Tree) -> Story | None:
    probe, main = timeline.probe, timeline.main
    if turn := timeline.last_with(start):
        if not timeline.look(turn.after).lacks or (probe.is_in_a_namesake(turn.after) > probe.is_in_a_namesake(start)):
            return None
        commit = timeline.commit_of(turn)
        return Story("removed", turn, commit, instead=replacement_of(probe, timeline.look(turn.before), turn, commit))
    if main is None or any(timeline.look(tree).state != "absent" for tree in (start, main)):
        return None
    if not probe.is_nowhere_in(main):
        return None
    spellings = get_close_matches(probe.name.subject, sorted(probe.neighbours(start)), 1, _CLOSE_SPELLING)
    return Story("absent", instead=next(iter(spellings), None))
