"""Finds the last commit that changed the function in which a failure happened."""

from bisect import bisect_left
from datetime import datetime

from index.crash.edits import read_at
from index.crash.site import CrashSite
from index.git.commits import Commit
from index.git.history import History
from index.syntax import read_syntax


def last_change(site: CrashSite, history: History, moment: datetime | None) -> Commit | None:
    """The last change to the crashing function.

    On the default branch. Outside any function, the file's last change; for a function that is gone, its removal.
    """
    length = history.length(moment)
    commits = [history.trunk[at] for at in history.touching(site.path) if at < length]
    scope = site.statement.scope
    if not commits or not scope:
        return commits[-1] if commits else None

    def definitions(commit: Commit) -> list[str]:
        syntax = read_syntax(read_at(history, commit.sha, site.path), site.path)
        lines = syntax.source.lines if syntax else ()
        return [
            "\n".join(lines[each.line - 1 : each.end_line]) for each in (syntax.find_scope(scope) if syntax else ())
        ]

    def has_latest(commit: Commit) -> bool:
        if not latest:
            return history.reach(commit.sha) > built_at and not definitions(commit)
        source = read_at(history, commit.sha, site.path)
        text = "\n".join(source.lines) if source else ""
        return all(definition in text for definition in latest)

    latest, built_at = definitions(commits[-1]), history.reach(site.tree.commit) if site.tree.commit else -1
    return commits[min(bisect_left(commits, True, key=has_latest), len(commits) - 1)]
