"""Who knows a piece of code: its owners, and those who have changed it of late."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache

from pathspec import GitIgnoreSpec

from index.code.trees import Tree
from index.git.commits import Commit
from index.git.history import History

HALF_LIFE_DAYS = 90
_MOST_CHANGES_READ = 100
_RECENT_COMMITS = 1000
_SHARE_OF_BEST = 0.3
_AUTHOR = re.compile(r"^ *\d+\t(.*) <(.*)>$", re.MULTILINE)
_PERSONAL_ADDRESS = re.compile(r"(?!(?:root|admin|user|noreply|none|you)@)[^@]+@(?!example\.)[\w.-]+\.(?!local)\w+")
_CODEOWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
_RULE = re.compile(r"\s*((?:\\.|[^\s#\\])+)([^#]*)")


def owners_of(tree: Tree, path: str) -> list[str]:
    """The accounts and teams of the last rule in CODEOWNERS that matches. A rule for all files names no expert."""
    file = next(filter(None, map(tree.read, _CODEOWNERS)), None)
    for rule in filter(None, map(_RULE.match, reversed(file.lines if file else ()))):
        if path_matches(rule[1], path):
            return [owner for owner in rule[2].split() if owner.startswith("@") and rule[1].strip("*/")]
    return []


def path_matches(pattern: str, path: str) -> bool:
    """As in .gitignore, except that `docs/*` does not reach into the folders under it."""
    if pattern.endswith("/*") and pattern.lstrip("/").count("/") < path.count("/") and "**" not in pattern:
        return False
    spec = _compiled(pattern)
    return spec is not None and spec.match_file(path)


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> GitIgnoreSpec | None:
    try:
        return GitIgnoreSpec.from_lines([pattern])
    except (ValueError, re.error):
        return None  # GitHub skips such a line too.


def recent_authors(history: History, paths: Mapping[str, float], moment: datetime) -> list[str]:
    """Return who knows the weighted files, best first. Work there counts for less, the more a person does elsewhere."""
    length, weights = history.length(moment), dict[int, float]()
    for path, weight in paths.items():
        for position in [at for at in history.touching(path) if at < length][-_MOST_CHANGES_READ:]:
            weights[position] = max(weight, weights.get(position, 0))
    here = _credits(history, weights, moment)
    everywhere = _credits(history, dict.fromkeys(range(max(length - _RECENT_COMMITS, 0), length), 1), moment)
    changes = Counter(author_of(history.trunk[position], history) for position in weights)
    # One change may be a passer-by's.
    regulars = {name for name in here if changes[name] > 1} or set(here)
    scores = {name: here[name] / math.sqrt(1 + everywhere[name]) for name in regulars}
    least = max(scores.values(), default=0) * _SHARE_OF_BEST
    people = [name for name in scores if name and not name.endswith("[bot]") and scores[name] >= least]
    return sorted(people, key=lambda name: (-scores[name], name))


def author_of(commit: Commit, history: History) -> str:
    """Return the author's usual name. A merge bears that of whoever pressed the button, so its branch is asked."""
    return _usual_names(history, history.trunk[-1].sha).get(name := _spelled_author(commit, history), name)


def _spelled_author(commit: Commit, history: History) -> str:
    merged = commit.parents[-1] if len(commit.parents) > 1 else ""
    return history[merged].author if merged in history else commit.author


@lru_cache(maxsize=8)
def _usual_names(history: History, tip: str) -> dict[str, str]:
    """Map each spelling to the one with most commits. One person's spellings share their words or address."""
    usual: dict[str, str] = {}
    by_trait: dict[str, str] = {}
    for name, address in _AUTHOR.findall(history.git.text("shortlog", "--summary", "--numbered", "--email", tip, "--")):
        # A machine's default address, such as `root@localhost`, is many people's.
        traits = [" ".join(sorted(re.findall(r"[^\W_]+", name.casefold()))) or name]
        traits += [address.casefold()] if _PERSONAL_ADDRESS.fullmatch(address) else []
        usual.setdefault(name, next((by_trait[trait] for trait in traits if trait in by_trait), name))
        for trait in traits:
            by_trait.setdefault(trait, usual[name])
    return usual


def _credits(history: History, weights: Mapping[int, float], moment: datetime) -> defaultdict[str, float]:
    credits: defaultdict[str, float] = defaultdict(float)
    for position, weight in weights.items():
        credits[author_of(history.trunk[position], history)] += weight * _credit(history.trunk[position], moment)
    return credits


def _credit(commit: Commit, moment: datetime) -> float:
    """Knowledge fades, and a sweep through many files shows little of it."""
    days = max((moment - commit.date).days, 0)
    return math.pow(0.5, days / HALF_LIFE_DAYS) / math.sqrt(max(len(commit.changes), 1))
