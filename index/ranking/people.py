"""Who knows a piece of code: its owners, and those who have changed it of late."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import lru_cache

from pathspec import GitIgnoreSpec

from index.code.trees import Tree
from index.git.commits import Commit
from index.git.history import History

HALF_LIFE_DAYS = 90
_MOST_CHANGES_READ = 100
_CODEOWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
_RULE = re.compile(r"\s*((?:\\.|[^\s#\\])+)([^#]*)")


def owners_of(tree: Tree, path: str) -> list[str]:
    """The accounts and teams of the last rule in CODEOWNERS that matches. Mail addresses are left out."""
    file = next(filter(None, map(tree.read, _CODEOWNERS)), None)
    for rule in filter(None, map(_RULE.match, reversed(file.lines if file else ()))):
        if path_matches(rule[1], path):
            return [owner for owner in rule[2].split() if owner.startswith("@")]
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


def recent_authors(
    history: History, paths: Mapping[str, float], related: Iterable[tuple[Commit, float]], moment: datetime
) -> list[str]:
    """Best first. Each of the weighted files, and each related commit, shares its weight among its authors."""
    scores: defaultdict[str, float] = defaultdict(float)
    length = history.length(moment)
    for path, weight in paths.items():
        positions = [position for position in history.touching(path) if position < length][-_MOST_CHANGES_READ:]
        credits = {commit: _credit(commit, moment) for commit in (history.trunk[at] for at in positions)}
        total = sum(credits.values()) or 1
        for commit, credit in credits.items():
            scores[author_of(commit, history)] += weight * credit / math.sqrt(total)
    for commit, weight in related:
        scores[author_of(commit, history)] += weight * _credit(commit, moment)
    people = [name for name in scores if name and not name.endswith("[bot]")]
    return sorted(people, key=lambda name: (-scores[name], name))


def author_of(commit: Commit, history: History) -> str:
    """A merge commit bears the name of whoever pressed the button, so its branch is asked."""
    merged = commit.parents[-1] if len(commit.parents) > 1 else ""
    return history[merged].author if merged in history else commit.author


def _credit(commit: Commit, moment: datetime) -> float:
    """Knowledge fades, and a sweep through many files shows little of it."""
    days = max((moment - commit.date).days, 0)
    return math.pow(0.5, days / HALF_LIFE_DAYS) / math.sqrt(max(len(commit.changes), 1))
