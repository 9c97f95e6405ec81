"""Keeps the tables of jobs and deliveries from growing for ever."""

from datetime import UTC, datetime, timedelta

from bot.runtime.service import Service

DONE_KEPT_FOR = timedelta(days=8)
"""Longer than GitHub offers a delivery again, and than the longest schedule."""
SET_ASIDE_KEPT_FOR = timedelta(days=30)


def prune(service: Service) -> None:
    now = datetime.now(UTC)
    service.jobs.prune("done", now - DONE_KEPT_FOR)
    service.jobs.prune("set-aside", now - SET_ASIDE_KEPT_FOR)
    service.deliveries.prune(now - DONE_KEPT_FOR)
