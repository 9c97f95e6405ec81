"""The server's parts, and starting and stopping its worker."""

import ctypes
import logging
import platform
import time
from collections.abc import Callable

from bot.github.credentials import configured_app
from bot.github.registration import read_registration
from bot.jobs import tasks
from bot.jobs.job import Job
from bot.runtime.service import Service
from bot.server.events.tasks import run_server_job, schedule_of
from bot.server.metrics import Metrics
from bot.server.queue.attempts import Attempts
from bot.server.queue.jobs import JobQueue
from bot.server.queue.worker import Worker
from bot.server.warm_up import PartState, WarmUp
from bot.workspace import Workspace

OWNER_KEPT_SECONDS = 300
"""An account can be renamed, and an App transferred."""
logger = logging.getLogger(__name__)


class Running:
    def __init__(self, workspace: Workspace) -> None:
        self.jobs = JobQueue(workspace.database)
        self.service = Service(workspace, self.jobs)
        self.metrics = Metrics()
        self.warm_up = WarmUp(workspace)
        self._worker: Worker | None = None
        self._is_stopping = False
        self.stopped_with_it: list[Callable[[], None]] = []
        self._owner_known_until = 0.0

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
        settings = workspace.settings
        if settings.workers and self._worker is None:
            self.jobs.add(tasks.RECOVER)
            attempt = Attempts(self.run, settings.retry_seconds, self.metrics).make
            self._worker = Worker(workspace.database, settings, self.jobs, attempt, schedule_of(settings), self._tidy)

    def run(self, job: Job) -> None:
        if not self.service.workspace.settings.allowed_owners:
            self.learn_owner()
        run_server_job(self.service, self.jobs, job)

    def learn_owner(self) -> None:
        """Ask GitHub who owns the App, unless that was done lately."""
        if time.monotonic() >= self._owner_known_until:
            self.service.app_owner = read_registration(self.service.app).owner
            self._owner_known_until = time.monotonic() + OWNER_KEPT_SECONDS

    def may_store_for(self, owner: str) -> bool:
        """Whether to take an owner's delivery. This never waits for GitHub: in doubt, the delivery's job decides."""
        app_owner = self.service.app_owner if time.monotonic() < self._owner_known_until else None
        return self.service.workspace.settings.allows_owner(owner, app_owner)

    def stop(self) -> None:
        self._is_stopping = True
        for stop in self.stopped_with_it:
            stop()
        if self._worker is not None:
            self._worker.stop()

    def _tidy(self) -> None:
        self.service.mirrors.drop_removed()
        # glibc keeps what each thread has freed, so a busy server would stay at the sum of its threads' peaks.
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)
