"""Reads the source lines that a compiler echoes under its errors."""

import re

from index.git.history import History

_ECHO = re.compile(r"(?<![\w.+-])([\w.+-]+)[:(]\d+[\d:,)]* ?:? (?:fatal )?error\b.*\n(?: *\d+ \|)?(.+)")
_MOST_ERRORS = 5


def echoes_line_of(log: str, history: History, sha: str) -> bool:
    """Whether a failing line in the log is one that this commit wrote, which shows that the build has the commit."""
    commit = history[sha]
    for name, echoed in _ECHO.findall(log.replace("\r", ""))[:_MOST_ERRORS]:
        line = echoed.strip().removesuffix("**").strip()
        for path in (path for path in commit.paths if path.rpartition("/")[2] == name and commit.parent):
            before, after = (history.read(each or "", path) for each in (commit.parent, sha))
            if before and after and line in set(map(str.strip, after.lines)) - set(map(str.strip, before.lines)):
                return True
    return False
