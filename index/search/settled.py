"""Tells an error that has had several endings in a tracker, and so has several causes."""

from collections.abc import Collection, Sequence

from index.search.keywords import keywords
from index.threads.resolution import Resolution

# Two answers agree where they share this part of the shorter one's words.
_AGREEMENT = 0.4


def has_several_endings(error: str, endings: Collection[Resolution]) -> bool:
    """Whether the reports of an error were ended by different changes, or by different answers, and none prevails."""
    threads = {ending.number: ending for ending in endings}.values()
    changes = [_changes(ending) for ending in threads if ending.ending == "fixed"]
    own_words = set(keywords(error))
    answers = [ending.advice.words for ending in threads if ending.advice and ending.ending != "fixed"]
    return _disagree(changes) or _disagree([set(keywords(answer)) - own_words for answer in answers])


def _changes(ending: Resolution) -> set[str]:
    return {str(change) for named in ending.fixes for change in (*named.fix.pulls, *named.fix.commits)}


def _disagree(endings: Sequence[set[str]]) -> bool:
    """Whether no ending agrees with more than half of them."""
    known = [ending for ending in endings if ending]
    support = (sum(len(one & other) >= _AGREEMENT * min(len(one), len(other)) for other in known) for one in known)
    return bool(known) and all(2 * count <= len(known) for count in support)
