"""The bot's own tables. Importing this package puts every table, the index's too, into the shared metadata."""

import index.store.tables  # noqa: F401
from bot.store.tables import backfills, commands, diagnoses, digests, installations, jobs, logins, outbox, record

__all__ = ["backfills", "commands", "diagnoses", "digests", "installations", "jobs", "logins", "outbox", "record"]
