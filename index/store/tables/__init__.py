"""Every table, a module for each subject. Migrations are compared with all that is imported here."""

from index.store.tables import (
    backfills,
    commands,
    diagnoses,
    digests,
    holds,
    imports,
    installations,
    jobs,
    knowledge,
    logins,
    outbox,
)

__all__ = [
    "backfills",
    "commands",
    "diagnoses",
    "digests",
    "holds",
    "imports",
    "installations",
    "jobs",
    "knowledge",
    "logins",
    "outbox",
]
