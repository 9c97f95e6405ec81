"""Match the statements of two versions of a function, through edits and renamed variables."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from index.code.fixes.tokens import Spelling, is_name, tokens_of

SIMILAR = 0.6

_LARGEST_GAP = 400
"""The most pairs of statements that are compared one by one between two exact matches."""
_LARGEST_EXACT_DIFF = 300
_BINDS_THE_NEXT = frozenset(("def", "class", "as", "for"))


def common(one: Sequence[Spelling], other: Sequence[Spelling]) -> list[tuple[int, int]]:
    """The indices of the statements that both have, in order."""
    shortest = min(len(one), len(other))
    head = next((at for at in range(shortest) if one[at] != other[at]), shortest)
    tail = next((at for at in range(shortest - head) if one[-1 - at] != other[-1 - at]), shortest - head)
    left, right = one[head : len(one) - tail], other[head : len(other) - tail]
    pairs = [(at, at) for at in range(head)]
    if left and right:
        matcher = SequenceMatcher(None, left, right, autojunk=len(right) > _LARGEST_EXACT_DIFF)
        for start, other_start, size in matcher.get_matching_blocks():
            pairs += [(head + start + step, head + other_start + step) for step in range(size)]
    return pairs + [(len(one) - back, len(other) - back) for back in range(tail, 0, -1)]


def align(context: Sequence[Spelling], found: Sequence[Spelling], changed: Collection[Spelling]) -> dict[int, int]:
    """Where each statement of `context` is in `found`, as it was or edited.

    A statement that is more like one of `changed` is not taken for edited context.
    """
    exact = common(context, found)
    matches = dict(exact)
    for (start, found_start), (end, found_end) in pairwise([(-1, -1), *exact, (len(context), len(found))]):
        if not 0 < (end - start - 1) * (found_end - found_start - 1) <= _LARGEST_GAP:
            continue
        for index in range(start + 1, end):
            free = [at for at in range(found_start + 1, found_end) if found[at] not in changed]
            score, at = max(((similarity(context[index], found[at]), -at) for at in free), default=(0, 0))
            if score >= SIMILAR and not _has_closer(found[-at], changed, score):
                matches[index] = found_start = -at
    return matches


def _has_closer(statement: Spelling, others: Collection[Spelling], score: float) -> bool:
    return len(others) <= 20 and any(similarity(other, statement) > score for other in others)


@lru_cache(maxsize=1 << 14)
def similarity(one: Spelling, other: Spelling) -> float:
    """The share of tokens that two statements have in common."""
    first, second = Counter(tokens_of(one)), Counter(tokens_of(other))
    return 2 * (first & second).total() / (first.total() + second.total())


def undo_renames(
    found: Sequence[Spelling], known: Collection[Spelling], context: Collection[Spelling]
) -> Sequence[Spelling]:
    """Spell `found` with the names that `known` uses.

    A name was renamed if it is gone, and a new name stands in its place in a statement that is otherwise the same.
    Unless it is a local variable, that statement must be context: calling another function may be the very fix.
    """
    strange = [statement for statement in found if statement not in known]
    missing = set(known).difference(found)
    if not strange or not missing:
        return found
    gone, fresh = _names(missing) - _names(found), _names(strange) - _names(known)
    if not gone or not fresh:
        return found
    variables = set(_variables(known))
    shapes: defaultdict[tuple[str, ...], list[Spelling]] = defaultdict(list)
    for statement in sorted(missing):
        shapes[_shape(statement, gone)].append(statement)
    votes: Counter[tuple[str, str]] = Counter()
    for statement in strange:
        for twin in shapes.get(_shape(statement, fresh), [])[:4]:
            pairs = [(new, old) for new, old in zip(tokens_of(statement), tokens_of(twin), strict=True) if new != old]
            votes.update(pair for pair in pairs if pair[1] in variables or twin in context)
    renames: dict[str, str] = {}
    for (new, old), _ in votes.most_common():
        if new not in renames and old in gone:
            renames[new] = old
            gone.remove(old)
    return ["\0".join(renames.get(token, token) for token in tokens_of(statement)) for statement in found]


def _names(statements: Iterable[Spelling]) -> set[str]:
    return set(filter(is_name, set(tokens_of("\0".join(statements)))))


def _shape(statement: Spelling, hidden: set[str]) -> tuple[str, ...]:
    return tuple("" if token in hidden else token for token in tokens_of(statement))


def _variables(statements: Iterable[Spelling]) -> Iterator[str]:
    """The names that these statements bind: parameters, and targets of `=`, `for` and `as`."""
    for tokens in map(tokens_of, statements):
        if "def" in tokens[:2]:
            yield from (name for before, name in pairwise(tokens) if before in ("(", ",", "*", "**"))
        elif ":=" in tokens:
            yield from tokens[: tokens.index(":=")]
        elif "=" in tokens and all(map(str.isidentifier, set(tokens[: tokens.index("=")]) - {"*", "&", "::"})):
            yield tokens[tokens.index("=") - 1]
        elif "=" in tokens and set(tokens[1 : tokens.index("=") : 2]) <= {","}:
            yield from tokens[: tokens.index("=") : 2]
        elif tokens[0] == "for" and "in" in tokens:
            yield from tokens[1 : tokens.index("in")]
        yield from (name for before, name in pairwise(tokens) if before in _BINDS_THE_NEXT)
