"""Tells the maintainers of a mistake in the settings file, in one issue that is edited until the file is valid."""

from collections.abc import Iterator

from bot.behaviours.context import Context
from bot.outbox.actions import Action, OpenIssue
from bot.render.templating import render
from bot.settings.file import SETTINGS_PATH
from bot.stored_settings import settings_file

PURPOSE = "settings-mistake"
_BROKEN, _MENDED = f"fixtrail cannot use {SETTINGS_PATH}", f"{SETTINGS_PATH} is valid again"


def report_mistake(context: Context) -> Iterator[Action]:
    """Each issue's key follows from the one before it, so that it is the same with or without a memory."""
    stored = settings_file(context.workspace, context.repository)
    if stored is None or not context.has_history:
        return
    entries = context.outbox.entries(0, purpose=PURPOSE)
    last = max(entries, key=lambda entry: (entry.github_id is None, entry.github_id or 0), default=None)
    if last and isinstance(last.action, OpenIssue) and (last.action.title != _MENDED or last.github_id is None):
        subject = last.action.subject
    elif stored.mistake:
        subject = f"after {last.github_id}" if last else ""
    else:
        return
    yield OpenIssue(
        purpose=PURPOSE,
        subject=subject,
        title=_BROKEN if stored.mistake else _MENDED,
        body=render("behaviours/templates/settings_mistake.md.j2", path=SETTINGS_PATH, mistake=stored.mistake),
        reason="the settings file has a mistake" if stored.mistake else "the settings file was mended",
    )
