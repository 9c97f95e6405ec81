"""Which model family, backend or quantisation a change is for, and whether the reporter uses it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

from index.code.subjects import code_paths, subject_of
from index.git.commits import Commit
from index.threads.rule_files import read_rule_file
from signatures.facts import Report

_CHARACTERS = 3000
# In such a folder, each family has a file or a folder that is named after it.
_FAMILY = re.compile(
    r"(?:^|/)(?:models?|model_zoo|backends?|quantization|quantizers?|platforms?|providers?|devices?)/(?=([\w-]+))"
)
_SHARED = re.compile(r"_|(?:\w+_)?(?:utils?|base|common|registry|interfaces?|abstract|config|loader|auto)(?:_|$)")
_ALIASES = {name: names for names in read_rule_file(__package__, "setups")["well_known"] for name in names}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+")

ChangeScope = tuple[frozenset[str], ...]
"""A report is within it if it has a name from each set."""


class MentionedNames:
    """A text in which neighbouring words may run together, since "MiniCPM-V 2" is `minicpmv` in a path."""

    def __init__(self, *texts: str | None) -> None:
        words = _WORD.findall(" ".join(text[:_CHARACTERS] for text in texts if text))
        self._letters = "".join(words).lower()
        self._joints = set(accumulate(map(len, words), initial=0))

    def __contains__(self, name: str) -> bool:
        at = self._letters.find(name)
        while at >= 0 and not (at in self._joints and at + len(name) in self._joints):
            at = self._letters.find(name, at + 1)
        return at >= 0

    def covers(self, scope: ChangeScope) -> bool:
        return all(any(name in self for name in names) for names in scope)


def setup_of(report: Report) -> MentionedNames:
    """All the places where a report may name what it runs."""
    environment, failure = report.environment, report.failure
    stated = (report.title, environment.model, environment.quantization)
    machine = (environment.gpu, environment.os, environment.image, environment.cuda and "cuda")
    crash = (" ".join({frame.file: 0 for frame in reversed(failure.frames)}), failure.message) if failure else ()
    return MentionedNames(*stated, *machine, *crash, report.prose)


def scope_of(commit: Commit) -> ChangeScope:
    """The families, and the backends or quantisations, that a change is for. Empty for one to shared code."""
    subject = MentionedNames(subject_of(commit))
    by_path = [_families(path) for path in code_paths(commit)]
    families = frozenset[str]().union(*by_path)
    named = {name for name in families if name in subject} or (families if all(by_path) else ())
    well_known = [name for name in _ALIASES if name in subject]
    return tuple(_with_aliases(names) for names in (named, well_known) if names)


@lru_cache(maxsize=4096)
def _families(path: str) -> frozenset[str]:
    """`qwen2vl`, `qwen2` and `qwen` for `models/qwen2_vl.py`: a report may name any of them."""
    stems = [stem for stem in _FAMILY.findall(path.lower()) if not _SHARED.match(stem)]
    return frozenset(name for stem in stems for name in accumulate(_WORD.findall(stem)) if len(name) > 2)


def _with_aliases(names: Iterable[str]) -> frozenset[str]:
    return frozenset(alias for name in names for alias in _ALIASES.get(name, [name]))
