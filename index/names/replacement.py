"""Finds what to write in place of a name. Only a name that the reporter's own version has is offered."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from index.code.trees import Tree
from index.git.commits import Commit
from index.names.probe import Probe, UnreadableSource
from index.names.spelling import are_alike, letters, meant_by, whole_word
from index.names.timeline import NameTimeline, NameTurn

_POINTER = re.compile(
    r"""(?:\b(?:use|using|favou?r of|(?:renamed?|moved?) (?:\S+ )?to|replaced? (?:\S+ )?(?:by|with)|import it from)"""
    r"""|new_name ?=|->)[\s`'"]{1,40}(?:the [`'"]?)?(-{0,2}\w(?:[\w.-]*\w)?)""",
    re.IGNORECASE,
)
_RETIRES = re.compile(r"deprecat|renam|replac|remov|instead|moved|obsolete|no longer", re.IGNORECASE)
_LINES_AFTER = 2
_MOST_NEW_NAMES = 200
# The share of a definition's text that a renamed one keeps, and the words that it needs to be told from any other.
_KEPT, _KEPT_UNDER_A_LIKE_NAME = 0.5, 0.15
_FEWEST_WORDS, _FEWEST_WORDS_IF_SAME = 6, 3


def successor(timeline: NameTimeline, turn: NameTurn, commit: Commit | None, build: Tree) -> str | None:
    """What took the place of a removed name."""
    probe = timeline.probe
    parent = timeline.trees.commit(commit.parent) if commit and commit.parent else None
    after = timeline.trees.commit(commit.sha) if commit else None
    change = NameTurn(parent, after) if parent and after else turn
    try:
        return (
            probe.elsewhere(build, change.before)
            or _only(probe, build, _pointed_to(timeline, [turn.before, change.before], commit))
            or _only(probe, build, probe.in_its_place(change.before, change.after))
            or _only(probe, build, _renamed_to(timeline, change))
        )
    except UnreadableSource:
        return None


def correction(probe: Probe, build: Tree) -> str | None:
    """What was meant by a name that the owner never had: the same name in another place, or a near spelling."""
    try:
        if found := probe.elsewhere(build, None):
            return found
        meant = meant_by(probe.name.subject, probe.neighbours(build))
        return probe.usable(build, meant) if meant else None
    except UnreadableSource:
        return None


def _only(probe: Probe, build: Tree, words: Iterable[str]) -> str | None:
    usable = {probe.usable(build, word) or probe.usable(build, word.rpartition(".")[2]) for word in set(words)} - {None}
    return usable.pop() if len(usable) == 1 else None


def _pointed_to(timeline: NameTimeline, versions: Sequence[Tree], commit: Commit | None) -> Iterator[str]:
    """The names that a deprecation message, or the message of the removing change, points to."""
    probe, word = timeline.probe, whole_word(timeline.probe.word)
    passages = [commit.subject, *commit.body.splitlines()] if commit else []
    for tree in versions:
        source = tree.read(timeline.look(tree).file or "")
        lines = source.lines if source else ()
        near = [" ".join(lines[at : at + _LINES_AFTER + 1]) for at, line in enumerate(lines) if word.search(line)]
        passages += filter(_RETIRES.search, near)
    for passage in passages:
        mention = word.search(passage)
        pointers = (found[1] for found in _POINTER.finditer(passage) if mention and found.end() > mention.end())
        yield from (each for each in islice(pointers, 1) if each != probe.name.subject)


def _renamed_to(timeline: NameTimeline, change: NameTurn) -> Iterator[str]:
    """The name that the removing change gave to the same definition."""
    probe, old = timeline.probe, timeline.probe.name.subject
    source = change.before.read(timeline.look(change.before).file or "")
    counts = Counter(map(str.strip, source.lines if source else ()))
    # A line that the file repeats is boilerplate, which any new definition would share.
    old_lines = _masked([line for line in probe.definition(change.before, old) if counts[line.strip()] <= 1], old)
    new_names = sorted(probe.neighbours(change.after) - probe.neighbours(change.before))
    scores = {}
    for new in new_names[:_MOST_NEW_NAMES] if old_lines else ():
        kept = old_lines & _masked(probe.definition(change.after, new), new)
        share = sum(map(len, kept)) / sum(map(len, old_lines))
        words = set(re.findall(r"\w+", " ".join(kept))) - {"def", "self", "return"}
        is_telling = len(kept) > 1 and len(words) >= (_FEWEST_WORDS_IF_SAME if share == 1 else _FEWEST_WORDS)
        if (share >= _KEPT and is_telling) or (share >= _KEPT_UNDER_A_LIKE_NAME and are_alike(old, new)):
            scores[new] = share + are_alike(old, new)
    best = [new for new, score in scores.items() if score == max(scores.values())]
    yield from best or filter(None, [meant_by(old, new_names)])


def _masked(lines: Sequence[str], name: str) -> set[str]:
    """The lines without their indentation and without the name, which a flag also has as a variable's."""
    spellings = re.compile(r"(?<!\w)" + "[-_]".join(map(re.escape, name.lstrip("-").split("-"))) + r"(?!\w)")
    return {spellings.sub("?", line.strip()) for line in lines if letters(line)} - {"self.? = ?"}
