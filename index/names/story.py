"""What became of a name that a build lacks: it came later, it went earlier, or it never was."""

from dataclasses import dataclass
from typing import Literal

from index.code.facts import Build
from index.code.trees import Tree, Trees
from index.git.commits import Commit
from index.names.probe import Probe, UnreadableSource
from index.names.replacement import correction, successor
from index.names.timeline import NameTimeline, NameTurn


@dataclass(frozen=True, slots=True)
class NameStory:
    change: Literal["added", "removed", "absent", "present"]
    """`present`: the build has the name, so other code must have run."""
    turn: NameTurn | None = None
    commit: Commit | None = None
    is_proved: bool = True
    """False where nothing shows that the reporter lacks an added name, or that no version can supply an absent one."""
    is_in_latest: bool = True
    instead: str | None = None
    """What to write in place of a removed or absent name."""

    @property
    def release(self) -> str | None:
        return self.turn.release if self.turn else None


def story_of(probe: Probe, build: Build, trees: Trees) -> NameStory | None:
    """None where the owner is not in this package, or its source does not settle the matter."""
    timeline, builds = NameTimeline(trees, probe), trees.of_build(build)
    try:
        return _from_build(timeline, builds) if builds else _from_newest(timeline)
    except UnreadableSource:
        return None


def is_switched(probe: Probe, build: Build, trees: Trees, *, is_gone: bool = False) -> bool:
    """Whether the last version that has the name gives it to some platforms or settings alone.

    With `is_gone`, the newest version must also lack the name.
    """
    timeline = NameTimeline(trees, probe)
    try:
        last = timeline.newest
        if last and timeline.look(last).lacks:
            # From their build, the search reads the same wheels as that for the name's story.
            theirs = [tree for tree in trees.of_build(build)[-1:] if timeline.look(tree).lacks]
            turn = next(filter(None, map(timeline.last_with, [*theirs, last])), None)
            last = turn.before if turn else None
        elif is_gone:
            return False
        return last is not None and timeline.look(last).is_switched
    except UnreadableSource:
        return False


def _from_build(timeline: NameTimeline, builds: list[Tree]) -> NameStory | None:
    # The error rules out those versions of the build that have the name.
    builds = [*builds[:1], *builds[1:][-3:]]
    lacking = [tree for tree in builds if timeline.look(tree).lacks]
    if not lacking:
        is_present = all(timeline.look(tree).state == "present" for tree in builds)
        turn = timeline.last_without(builds[0]) if is_present and not timeline.probe.gaps(builds[0]) else None
        return NameStory("present", turn, timeline.commit_of(turn)) if turn else None
    start = lacking[-1]
    if turn := timeline.next_with(start):
        return _added(timeline, turn, start, is_proved=True)
    return _gone(timeline, start)


def _from_newest(timeline: NameTimeline) -> NameStory | None:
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
    return _added(timeline, turn, None, is_proved=cannot_fail)


def _added(timeline: NameTimeline, turn: NameTurn, build: Tree | None, *, is_proved: bool) -> NameStory | None:
    """None where the name came for some platforms alone, or may only have come into sight."""
    probe = timeline.probe
    if timeline.look(turn.after).is_switched or probe.is_built(turn.before):
        return None
    is_their_version = build is not None and (build.commit, build.release) == (turn.before.commit, turn.before.release)
    if not is_their_version and probe.may_have_hidden(turn.before, turn.after):
        return None
    is_in_latest = all(timeline.look(latest).has for latest in timeline.versions[-1:])
    return NameStory("added", turn, timeline.commit_of(turn), is_proved, is_in_latest)


def _gone(timeline: NameTimeline, start: Tree) -> NameStory | None:
    probe, main = timeline.probe, timeline.main
    turn = timeline.last_with(start)
    if probe.may_supply(start):
        return None
    if turn:
        if not _is_removal(timeline, turn, start):
            return None
        commit = timeline.commit_of(turn)
        return NameStory("removed", turn, commit, instead=successor(timeline, turn, commit, start))
    newest = timeline.newest
    if newest is None or not timeline.look(newest).lacks:
        return None
    instead = correction(probe, start)
    is_proved = main is not None and not instead and _is_ruled_out(timeline, main, start)
    return NameStory("absent", is_proved=is_proved, instead=instead) if is_proved or instead else None


def _is_removal(timeline: NameTimeline, turn: NameTurn, start: Tree) -> bool:
    """Whether the name really went, and did not just move to where it cannot be seen."""
    probe = timeline.probe
    if timeline.look(turn.before).is_switched:
        return False  # Only some platforms had it, so no older release and no successor is sure to help.
    if not timeline.look(turn.after).lacks or probe.is_in_a_namesake(turn.after) > probe.is_in_a_namesake(start):
        return False
    return not probe.may_supply(turn.after) and probe.gaps(turn.after) <= probe.gaps(turn.before)


def _is_ruled_out(timeline: NameTimeline, main: Tree, start: Tree) -> bool:
    """Whether nothing on the default branch can supply the name."""
    probe = timeline.probe
    is_closed = all(timeline.look(tree).state == "absent" for tree in (start, main))
    return is_closed and probe.is_nowhere_in(main, start) and not probe.may_supply(main) and not probe.gaps(main)
