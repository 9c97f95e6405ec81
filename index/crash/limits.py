"""Finds the change that raised the named limit which a check enforces, as in `ASSERT(count <= MAX_COUNT)`."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from index.code.printed import is_shipped_source
from index.code.trees import GitTree
from index.crash.conditions import check_of, number_of, upper_limits
from index.crash.site import CrashSite
from index.git.commits import Commit
from index.git.history import History
from index.syntax.skim import statements_near


@dataclass(frozen=True, slots=True)
class RaisedLimit:
    commit: Commit
    name: str
    old: float
    new: float


def raised_limit(site: CrashSite, history: History, later: Sequence[Commit]) -> RaisedLimit | None:
    """The change that raised the constant which a check enforces. The constant must have one definition."""
    check = check_of(site.statement) if site.is_check else None
    limits = upper_limits(check) if check else []
    if check is None or len(limits) != 1 or len(limits[0][0]) + 2 != len(check.tokens) or not site.tree.commit:
        return None
    name = limits[0][1].text
    # A single letter is a size or a template's parameter.
    if not (name.isupper() and len(name) > 1 and later):
        return None
    ends = (GitTree(history, site.tree.layout, sha) for sha in (site.tree.commit, later[-1].sha))
    paths = {path for tree in ends for path in tree.search(name, is_shipped_source).paths}

    def value_at(sha: str) -> float | None:
        return _value(name, GitTree(history, site.tree.layout, sha), paths)

    old = value_at(site.tree.commit)
    if old is None or (value_at(later[-1].sha) or 0) <= old:
        return None
    commit = later[bisect_left(later, True, key=lambda commit: value_at(commit.sha) != old)]
    new = value_at(commit.sha)
    return RaisedLimit(commit, name, old, new) if new and new > old else None


def _value(name: str, tree: GitTree, paths: set[str]) -> float | None:
    values, gives_number = set(), re.compile(rf"\b{re.escape(name)}\b(?::? [\w:]+ ?=)?[\s=(]+\d")
    for path in tree.search(name, paths.__contains__).paths:
        source = tree.read(path)
        numbered = enumerate(source.lines if source else (), start=1)
        lines = [number for number, line in numbered if name in line and gives_number.search(line)]
        for statement in (each for line in lines if source for each in statements_near(source, path, line)):
            tokens = [token for token in statement.tokens if token.sign not in (";", "(", ")")]
            is_definition = statement.names == (name,) or any(token.sign == "=" for token in tokens[-2:-1])
            if is_definition and name in [token.text for token in tokens[-5:-1]]:
                values.add(number_of(tokens[-1]))
    return values.pop() if len(values) == 1 else None
