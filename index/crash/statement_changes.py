"""Finds the change that did away with the failing statement, and tells that from a move, a renaming or a rewording."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from index.crash.conditions import CheckedCondition, check_of, compare, number_of, upper_limits
from index.crash.edits import FileEdit, edits_of, moved_elsewhere, same_scope
from index.crash.site import CrashSite
from index.git.commits import Commit
from index.git.history import History
from index.syntax import SourceFile, Statement

StatementFate = Literal["check-removed", "check-loosened", "check-changed", "line-guarded", "line-changed"]

_LONGEST_LINE = 300
_MOST_VERSIONS_PARSED = 12
_SHORTEST_MESSAGE = 16


@dataclass(frozen=True, slots=True)
class StatementChange:
    fate: StatementFate
    commit: Commit


def change_of_statement(site: CrashSite, history: History, later: Sequence[Commit]) -> StatementChange | None:
    """The first of the `later` commits that alters what the failing statement does, or when it is reached.

    None where the statement only moved, or where a check that stopped the program still stands in another form.
    """
    statement, source, parsed = site.statement, site.source, 0
    for edit in edits_of(site.path, history, later):
        pieces = _written(statement, source)
        if _counts(pieces, edit.after) == _counts(pieces, edit.before):
            continue
        before, after = same_scope(site, edit.before), same_scope(site, edit.after)
        parsed += 1
        if before is None or after is None or parsed > _MOST_VERSIONS_PARSED:
            return None
        outcome = _after(statement, before, after, is_check=site.is_check)
        if isinstance(outcome, Statement):
            statement, source = outcome, edit.after
        elif outcome is None or (outcome in ("check-removed", "line-changed") and _has_moved(statement, edit, history)):
            return None
        else:
            return StatementChange(outcome, edit.commit)
    return None


def _written(statement: Statement, source: SourceFile) -> list[str]:
    """The text of a statement and of the conditions around it. A version that keeps these need not be parsed."""
    own = (statement, *(branch.statement for branch in statement.branches))
    return ["\n".join(["", *source.lines[each.line - 1 : each.own_end_line], ""]) for each in own]


def _counts(pieces: list[str], source: SourceFile) -> list[int]:
    text = "\n".join(["", *source.lines, ""])
    return [text.count(piece) for piece in pieces]


def _after(
    statement: Statement, before: list[Statement], after: list[Statement], *, is_check: bool
) -> Statement | StatementFate | None:
    """The statement's successor where it still does the same, or else its fate. None where that is unclear."""
    if unchanged := next((each for each in after if _reach(each) == _reach(statement)), None):
        return unchanged
    known = Counter(map(_reach, before))
    if _reach(statement) not in known:
        return None
    new = [each for each in after if _reach(each) not in known]
    twin = _twin(statement, new, before, after)
    if twin and statement.kind != "raise" and _is_guarded(statement, twin):
        return "line-guarded"
    if is_check:
        return _after_check(statement, twin, new, after)
    return twin or "line-changed"


def _after_check(
    statement: Statement, twin: Statement | None, new: list[Statement], after: list[Statement]
) -> Statement | StatementFate | None:
    old = check_of(statement)
    kinds = ("assert", "raise", statement.kind) if statement.kind != "other" else ("assert", "raise")
    stops = [each for each in new if each.kind in kinds or _shares_message(statement, each)]
    for successor in [twin] if twin else sorted(stops, key=lambda each: not _shares_message(statement, each)):
        check, is_related = check_of(successor), successor is twin or _shares_message(statement, successor)
        if old is None or check is None:
            if is_related:
                return successor
            continue
        comparison = compare(old, check)
        if comparison == "same":
            return successor
        if is_related or check.names & old.names:
            if comparison == "looser" or _frees_limit(old, check):
                return "check-loosened"
            return "check-changed" if comparison == "different" else None
    # Another error may refuse the same input, and so may a copy of the check or what is left under its `if`.
    is_replaced = any(each.kind != "assert" or old is None for each in stops)
    remains = {
        statement.meaning,
        *([statement.parent.meaning] if statement.parent and statement.kind != "assert" and old else []),
    }
    return None if is_replaced or any(each.meaning in remains for each in after) else "check-removed"


def _reach(statement: Statement) -> tuple[object, ...]:
    """What a statement does, and under which conditions."""
    return statement.meaning, *((branch.statement.meaning, branch.holds) for branch in statement.branches)


def _is_guarded(old: Statement, new: Statement) -> bool:
    """Whether a new condition tests something that the statement uses."""

    def tested(statement: Statement) -> set[str]:
        return {token.text for branch in statement.branches for token in branch.statement.tested}

    return not (tested(new) - tested(old)).isdisjoint(set(old.identifiers) & set(new.identifiers))


def _twin(
    statement: Statement, new: list[Statement], before: list[Statement], after: list[Statement]
) -> Statement | None:
    """The same statement under other conditions, or with new names in place of some that left its function."""
    names_before, names_after = ({name for each in scope for name in each.identifiers} for scope in (before, after))
    gone, arrived = names_before - names_after, names_after - names_before

    def shape(each: Statement, blanked: set[str]) -> list[str]:
        return ["" if word in blanked and word not in each.calls else word for word in each.meaning]

    return next((each for each in new if shape(each, arrived) == shape(statement, gone)), None)


def _frees_limit(old: CheckedCondition, new: CheckedCondition) -> bool:
    """Whether a fixed number gave way to a limit that is worked out."""
    fixed = [[each.text for each in value] for value, limit in upper_limits(old) if number_of(limit) is not None]
    return any([each.text for each in value] in fixed and limit.kind == "name" for value, limit in upper_limits(new))


def _shares_message(one: Statement, other: Statement) -> bool:
    starts = {text[:_SHORTEST_MESSAGE] for text in one.strings if len(text) >= _SHORTEST_MESSAGE}
    return any(text[:_SHORTEST_MESSAGE] in starts for text in other.strings)


def _has_moved(statement: Statement, edit: FileEdit, history: History) -> bool:
    """Whether its first line or its message turns up in another file, or in another function of this one."""
    texts = [statement.text.partition("\n")[0], *(text for text in statement.strings if len(text) >= _SHORTEST_MESSAGE)]
    texts = [text.strip().partition("\n")[0][:_LONGEST_LINE] for text in texts if not text.endswith("(")]
    if not texts:
        return False
    pattern = re.compile("|".join(map(re.escape, texts)))
    before, after = (len(pattern.findall("\n".join(each.lines))) for each in (edit.before, edit.after))
    return after >= before > 0 or moved_elsewhere(edit, history, pattern)
