"""Finds the section of a repository's docs that quotes a report's error, or asks its question."""

import re
from collections.abc import Iterable
from functools import lru_cache

from index.crash.blame import error_text
from index.docs.pages import DocSection
from index.search.generic import names_in
from index.search.keywords import keywords
from signatures.facts import Failure

_SENTENCE_END = re.compile(r"(?<=[^\s.][.!?。])\s|\n")
_TOKEN = re.compile(r"[\w/-]+(?:\.[\w/-]+)*")
# What differs from one report of an error to the next, and so what the docs may fill in otherwise or leave out.
_VALUE = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|\S*/\S+|\b\d[\w.]*")
_CODE = re.compile(r"(?:code|error|errno|status|returns|returned|failure|signal)[ :=(]{1,4}(-?\d+|0x[\da-f]+)\b")
_QUOTED = re.compile(r"""(?<!\w)(['"`])([^'"`\n]{1,100})\1""")
_PLACEHOLDER = r"\W{0,3}(?:<[^<>\n]{1,40}>|\{[^{}\n]{0,40}\}|\.\.\.|…|x{3,})"
_GAP = r"\W{1,40}"
_ANY_VALUE = r"[^\n]{0,80}?"
_LONGEST_SENTENCE = 300
_MOST_VALUES = 4
_FEWEST_WORDS = 4
_FEWEST_PLAIN_WORDS = 6
_TITLE_TAG = re.compile(r"^\s*\[[^\]]{1,30}\]:?")
_QUESTION = re.compile(r"^(?:how|can|does|do|is|what|which|why|where)\b|[?？]|如何|怎么|是否", re.IGNORECASE)
_FEWEST_SHARED_WORDS = 3
_STEM_LETTERS = 4


def section_quoting(failure: Failure, sections: Iterable[DocSection], *, is_generic: bool) -> list[DocSection]:
    """The sections that hold the whole first sentence of the error.

    An error that has many causes, or few words, counts only where the section also shows the function that raised it.
    """
    sentence = _SENTENCE_END.split(failure.message.strip()[: _LONGEST_SENTENCE + 1], maxsplit=1)[0]
    fixed = _TOKEN.findall(_QUOTED.sub(" ", _VALUE.sub(" ", sentence)))
    pattern = _pattern(sentence) if len(sentence) <= _LONGEST_SENTENCE else None
    names = names_in(_VALUE.sub(" ", error_text(failure)[:_LONGEST_SENTENCE]))
    if pattern is None or len(fixed) + len(names) < _FEWEST_WORDS:
        return []
    needles = [max(fixed or names, key=len).lower()]
    if is_generic or not (names or len(fixed) >= _FEWEST_PLAIN_WORDS):
        function = failure.frames[-1].function if failure.frames else None
        if not function:
            return []
        needles.append(f"in {function}\n".lower())
    code = _code_in(failure.message.lower())
    quoting = ((each, pattern.search(each.text)) for each in sections if all(needle in each.text for needle in needles))
    return [each for each, found in quoting if found and _has_same_code(each.text[found.start() :], code)]


def _code_in(error: str) -> str | None:
    """The error code in the first line, such as -6 in "the call returns: -6"."""
    found = _CODE.search(error.strip().partition("\n")[0][:_LONGEST_SENTENCE])
    return found[1] if found else None


def _has_same_code(quoted: str, code: str | None) -> bool:
    """Whether the quoted error has the report's error code, or either has none."""
    return code is None or _code_in(quoted) in (code, None)


def section_asking(title: str, sections: Iterable[DocSection], package: str) -> list[DocSection]:
    """The sections whose heading asks what the title asks. A title with further words asks something narrower."""
    title = _TITLE_TAG.sub("", title).strip()
    if not _QUESTION.search(title):
        return []
    ignored = _stems(package)
    asked = _stems(title) - ignored
    found = []
    for section in sections:
        if section.heading.endswith(("?", "？")):
            heading = _stems(section.heading) - ignored
            shared = len(asked & heading)
            if shared >= _FEWEST_SHARED_WORDS and 2 * shared > len(heading) and len(asked - heading) <= 1:
                found.append((shared, section))
    return [section for _, section in sorted(found, key=lambda pair: -pair[0])]


def _pattern(sentence: str) -> re.Pattern[str] | None:
    """Matches the sentence with any values, whatever the line breaks and punctuation.

    A quoted name must be the same, unless the docs have a placeholder there.
    """
    stretches = [stretch for stretch in _VALUE.split(sentence.lower()) if _TOKEN.search(stretch)]
    if not stretches or len(stretches) > _MOST_VALUES + 1:
        return None
    return re.compile(_ANY_VALUE.join(_GAP.join(_words(stretch)) for stretch in stretches) + r"(?!\w)")


def _words(stretch: str) -> list[str]:
    words: list[str] = []
    end = 0
    for quoted in _QUOTED.finditer(stretch):
        words += map(re.escape, _TOKEN.findall(stretch[end : quoted.start()]))
        words.append(f"(?:{re.escape(quoted[2])}|{_PLACEHOLDER})")
        end = quoted.end()
    return [*words, *map(re.escape, _TOKEN.findall(stretch[end:]))]


@lru_cache(maxsize=1024)
def _stems(text: str) -> frozenset[str]:
    """Cut short, so that "serve" meets "server"."""
    return frozenset(word[:_STEM_LETTERS] if word.isalpha() else word for word in keywords(text.replace("-", "")))
