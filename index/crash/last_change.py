"""Finds the last commit that changed the function in which a traceback ends."""

import ast
import re
from collections.abc import Sequence
from datetime import datetime
from itertools import takewhile

from index.crash.site import CrashSite, Function
from index.git.commits import Commit
from index.git.history import History

_MOST_VERSIONS_READ = 60


def last_change(site: CrashSite, history: History, moment: datetime | None) -> Commit | None:
    """On the default branch. Outside any function, the file's last change. None if it lies too far back."""
    length = history.length(moment)
    commits = [history.trunk[at] for at in history.touching(site.path) if at < length][-_MOST_VERSIONS_READ:]
    names = [node.name for node in site.nesting if isinstance(node, Function | ast.ClassDef)]
    if not commits or not names:
        return commits[-1] if commits else None

    def text_at(sha: str | None) -> list[str]:
        source = history.read(sha, site.path) if sha and sha in history else None
        return _definition(source.lines, names) if source else []

    latest = text_at(commits[-1].sha)
    return next((commit for commit in reversed(commits) if text_at(commit.parent) != latest), None)


def _definition(lines: Sequence[str], names: Sequence[str]) -> list[str]:
    """The lines of a nested class or function, found by indentation: parsing every version would take seconds."""
    found = [line.rstrip() for line in lines if line.strip()]
    for name in names:
        opening = re.compile(rf"(\s*)(?:async\s+)?(?:def|class)\s+{re.escape(name)}\b")
        at, start = next(((at, match) for at, line in enumerate(found) if (match := opening.match(line))), (0, None))
        if start is None:
            return []
        inside = re.compile(rf"{start[1]}[\s)\]]|\s*#")
        found = [found[at], *takewhile(inside.match, found[at + 1 :])]
    return found
