"""Every table, a module for each subject. Migrations are compared with all that is imported here."""

from index.store.tables import backfills, diagnoses, holds, installations, jobs, knowledge, outbox

__all__ = ["backfills", "diagnoses", "holds", "installations", "jobs", "knowledge", "outbox"]
