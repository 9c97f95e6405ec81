"""The day of installation, which git remembers: since when the workflow has been there, and in its present mode."""

import re
from datetime import UTC, datetime

from bot.settings.file import SETTINGS_PATH
from index.git.history import History

_SHADOW = re.compile(r"""\s*mode:\s*["']?shadow""")


def installed_at(history: History | None, workflow: str) -> datetime:
    """Now, if the default branch does not have the workflow. Going live counts as installing."""
    now = datetime.now(UTC)
    if history is None or not history.trunk:
        return now

    def state_at(position: int) -> tuple[bool, bool]:
        sha = history.trunk[position].sha
        files = [history.read(sha, path) for path in (workflow, SETTINGS_PATH)]
        return files[0] is not None, any(_SHADOW.match(line) for file in files if file for line in file.lines)

    today, since = state_at(-1), now
    for position in sorted({*history.touching(workflow), *history.touching(SETTINGS_PATH)}, reverse=True):
        if not today[0] or state_at(position) != today:
            break
        since = history.trunk[position].date
    return min(since, now)
