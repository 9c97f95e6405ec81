"""Starts and stops the worker."""

import logging
from functools import partial

from bot.github.credentials import configured_app
from bot.jobs import tasks
from bot.jobs.attempts import Attempts
from bot.runtime.dispatch import run_job, schedule_of
from bot.runtime.service import Service
from bot.server.warm_up import PartState, WarmUp
from bot.server.worker import Worker

logger = logging.getLogger(__name__)


class Running:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.warm_up = WarmUp(service.workspace)
        self._worker: Worker | None = None
        self._is_stopping = False

    @property
    def worker_state(self) -> PartState:
        if self._is_stopping:
            return "stopping"
        if self._worker is None:
            return "off"
        return "ok" if self._worker.is_healthy else "failing"

    def start(self) -> None:
        """Connect to GitHub and start the worker. With no App set up it does nothing, and may be called again."""
        service, workspace = self.service, self.service.workspace
        app = configured_app(workspace.settings)
        if app is None:
            return
        service.connect(app)
        if not workspace.settings.webhook_secret:
            logger.warning("FIXTRAIL_WEBHOOK_SECRET is not set, so every delivery will be refused")
        service.deliveries.drain_inbox()
        if workspace.settings.workers and self._worker is None:
            service.jobs.add(tasks.RECOVER)
            attempts = Attempts(
                service.jobs, partial(run_job, service), workspace.settings.retry_seconds, service.metrics
            )
            self._worker = Worker(
                workspace.database, workspace.settings, attempts, schedule_of(service), service.mirrors.drop_removed
            )

    def stop(self) -> None:
        self._is_stopping = True
        if self._worker is not None:
            self._worker.stop()
