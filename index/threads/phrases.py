"""The phrase rules for how a thread ends, and the normal form of a sentence that all phrase rules expect."""

import difflib
import re
from functools import lru_cache

from index.threads.rule_files import Phrases, read_rule_file

SUBJECT = "§"
OTHER = "¤"
# A longer "sentence" is a pasted log line.
MAX_SENTENCE = 600
PHRASES = Phrases(__package__)
WORDS = read_rule_file(__package__, "words")
says = PHRASES.says

_WORD = re.compile(r"[a-z']{4,14}")
_TYPOS: dict[str, str] = {typo: word for word, typos in WORDS["typos"].items() for typo in typos}


def normalised(sentence: str) -> str:
    """Lower-case a sentence, drop its Markdown emphasis, and correct typos in the words that the rules rely on."""
    text = " ".join(re.sub(r"[*_`]", "", sentence[:MAX_SENTENCE]).lower().replace("’", "'").split())
    return _WORD.sub(lambda word: _corrected(word[0]), text)


@lru_cache(maxsize=20_000)
def _corrected(word: str) -> str:
    if word in _TYPOS:
        return _TYPOS[word]
    if len(word) < 7 or word in WORDS["not_typos"]:
        return word
    alike = [known for known in WORDS["corrected"] if known[0] == word[0] and abs(len(known) - len(word)) <= 1]
    return next(iter(difflib.get_close_matches(word, alike, n=1, cutoff=0.87)), word)
