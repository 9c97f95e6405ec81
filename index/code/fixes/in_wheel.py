"""Whether a wheel that has no tag has a change."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from index.code.fixes.change import FixChange
from index.code.fixes.parts import Form
from index.code.fixes.statements import outline
from index.code.fixes.trail import FixHistory, Presence
from index.git.history import History
from index.syntax.source import SourceFile

Files = Mapping[str, SourceFile | None]
"""The wheel's copy of each Python file of the change, by its path in the repository."""

_UNCLEAR = Presence("unknown", "wheel-unclear")


def find_in_wheel(files: Files, trail: FixHistory, history: History, moment: datetime | None) -> Presence:
    """By the change's own lines; where those are gone, by the commits that have the very same files."""
    forms = set(forms_in(files, trail.change))
    if forms == {"new"}:
        return Presence("contains", "wheel-has")
    twins = list(_commits_with(files, history, moment)) if any(files.values()) else []
    answers = {trail.at(sha).answer for sha in twins}
    if answers == {"contains"}:
        return Presence("contains", "wheel-matches", twins[0])
    # The old code is also what is left when the change has moved to another file, which the trail knows.
    return Presence("lacks", "wheel-lacks") if forms == {"old"} and answers <= {"lacks"} else _UNCLEAR


def forms_in(files: Files, change: FixChange) -> Iterator[Form]:
    """Yield what these files show of each part that belongs in one of them."""
    for part in change.parts:
        path, scope = part.edit.place
        if path in files:
            body = outline(files[path], path, change.as_text).body(scope)
            reading = part.read(part.edit.view(body))
            is_elsewhere = not body.statements and part.edit.before.statements and part.edit.after.statements
            yield "other" if is_elsewhere or reading.is_displaced else reading.form


def _commits_with(files: Files, history: History, moment: datetime | None) -> Iterator[str]:
    """The first and last commit of each stretch of the trunk in which these files are as in the wheel."""
    length = history.length(moment)
    turns = {position for path in files for position in history.touching(path) if position < length}
    for position in sorted({*turns, *(turn - 1 for turn in turns), length - 1} - {-1}):
        sha = history.trunk[position].sha
        if all(_lines(history.read(sha, path)) == _lines(source) for path, source in files.items()):
            yield sha


def _lines(source: SourceFile | None) -> tuple[str, ...] | None:
    return source.lines if source else None
