"""Loads the model and the indexes at start, so that the first new issue does not wait for them."""

import gc
import logging
import threading
import time
from typing import Literal

from bot.workspace import Workspace

PartState = Literal["off", "starting", "ok", "unavailable", "failing", "stopping"]
logger = logging.getLogger(__name__)


class WarmUp:
    def __init__(self, workspace: Workspace) -> None:
        self.model: PartState = "off"
        self.indexes: PartState = "off"
        self._workspace = workspace

    def start(self) -> None:
        """Start loading in the background."""
        self.model = "starting" if self._workspace.embedder.wanted else "off"
        self.indexes = "starting"
        threading.Thread(target=self._run, name="warm_up", daemon=True).start()

    def _run(self) -> None:
        started = time.monotonic()
        if self.model == "starting":
            self.model = "ok" if self._workspace.embedder.load() else "unavailable"
        while not self._load_indexes():
            time.sleep(self._workspace.settings.heartbeat_seconds)
        gc.freeze()  # A full collection would scan the model's libraries, and delay responses meanwhile.
        self.indexes = "ok"
        logger.info("warmed up in %.1f s", time.monotonic() - started)

    def _load_indexes(self) -> bool:
        try:
            for repository in self._workspace.repositories.all():
                self._workspace.knowledge(repository).search.warm_up()
        except Exception:
            logger.exception("the indexes could not be loaded, and will be tried again")
            self.indexes = "failing"
            return False
        return True
