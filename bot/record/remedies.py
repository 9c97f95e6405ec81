"""Tells whether two pieces of advice are the same, by the uncommon words that they share."""

import math
import re
from collections import Counter
from functools import cached_property

import sqlalchemy as sa

from index.knowledge import Knowledge
from index.search.keywords import keywords
from index.store.tables import comments
from index.threads.speech import without_quotes

_SAMPLE = 1500
_READ_CHARACTERS = 1500
_FEWEST_COMMENTS = 200
"""A young tracker is weighed as if it had this many, since among a handful of comments no word is uncommon."""
_NOT_WORDS = re.compile(r"https?://\S+|@[\w-]+|<[^<>\n]{1,300}>")


class Vocabulary:
    """Weighs a word by how seldom the tracker's latest comments use it."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge

    def likeness(self, advice: str, answer: str) -> float:
        """Return the cosine of the two texts' weighted words, from 0 to 1."""
        one, other = _words(advice), _words(answer)
        if not (shared := one & other):
            return 0
        return self._mass(shared) / math.sqrt(self._mass(one) * self._mass(other))

    def _mass(self, words: set[str]) -> float:
        total, counts = self._counts
        return sum(math.log((total + 2) / (counts[word] + 1)) ** 2 for word in words)

    @cached_property
    def _counts(self) -> tuple[int, Counter[str]]:
        own = comments.c.repository_id == self._knowledge.repository.id
        query = sa.select(sa.func.substr(comments.c.body, 1, _READ_CHARACTERS)).where(own, ~comments.c.is_bot)
        with self._knowledge.database.read() as connection:
            bodies = connection.scalars(query.order_by(comments.c.number.desc(), comments.c.id).limit(_SAMPLE)).all()
        return max(len(bodies), _FEWEST_COMMENTS), Counter(word for body in bodies for word in _words(body))


def _words(text: str) -> set[str]:
    return set(keywords(_NOT_WORDS.sub(" ", without_quotes(text)[:_READ_CHARACTERS])))
