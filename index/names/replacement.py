"""Finds what took the place of a removed name, where its deprecation message or the change says so."""

import re

from index.git.commits import Commit
from index.names.probes.base import Probe, Sighting
from index.names.timeline import Turn

_POINTER = re.compile(
    r"""(?:\b(?:use|using|favou?r of|renamed? (?:\S+ )?to|replaced? (?:\S+ )?(?:by|with))|new_name ?=|->)"""
    r"""[\s`'"]{1,40}(?:the [`'"]?)?(?:\w+\.)*(-{0,2}\w[\w-]*)""",
    re.IGNORECASE,
)
_LINES_AFTER = 2


def replacement_of(probe: Probe, last_seen: Sighting, turn: Turn, commit: Commit | None) -> str | None:
    """Only a name that the same owner has after the change counts."""
    source = turn.before.read_module(last_seen.file) if last_seen.file else None
    lines, word = source.lines if source else (), re.compile(rf"\b{re.escape(probe.word)}\b")
    passages = [" ".join(lines[at : at + _LINES_AFTER + 1]) for at, line in enumerate(lines) if word.search(line)]
    passages += [commit.subject, *commit.body.splitlines()] if commit else []
    pointed = [
        found[1]
        for passage in passages
        if (mention := word.search(passage))
        for found in _POINTER.finditer(passage)
        if found.end() > mention.end() and found[1] != probe.name.subject
    ]
    known = probe.neighbours(turn.after) if pointed else set()
    candidates = {name for name in pointed if name in known}
    return candidates.pop() if len(candidates) == 1 else None
