"""Runs the receiver, the pages and the worker until the process is told to stop."""

import gc
import logging
import os
import signal
import threading
from contextlib import ExitStack

from bot.runtime.service import Service
from bot.server.pages.password import admin_password, where_to_find
from bot.server.running import Running
from bot.server.setup.flow import Setup
from bot.server.web.app import create_app
from bot.server.web.forwarding import behind_receiver
from bot.server.web.logs import start_logging
from bot.server.web.receiver import STOP_SIGNALS, receiving
from bot.server.web.serving import address_of, listen, serving
from bot.workspace import Workspace
from signatures.errors import FixtrailError

STOP_SECONDS = 25
"""Container platforms commonly allow 30 before they kill."""
logger = logging.getLogger(__name__)


def run_server(workspace: Workspace, host: str, port: int) -> None:
    start_logging()
    gc.freeze()  # What was imported stays for good, and going through it would hold up an answer.
    admin_password(workspace.settings)  # made, or found unusable, before any worker starts
    signals: list[int] = []
    for number in STOP_SIGNALS:
        signal.signal(number, lambda heard, _: signals.append(heard))
    with ExitStack() as stack:
        inner = stack.enter_context(listen("127.0.0.1", 0))
        with listen(host, port) as listener:
            address = address_of(listener)
            receiver = stack.enter_context(receiving(workspace.settings, workspace.database, listener, inner))
        running = Running(Service(workspace))
        running.start()
        if workspace.settings.workers:
            running.warm_up.start()
        setup = None if running.service.is_connected else Setup(workspace.settings, running.start)
        pages = stack.enter_context(serving(behind_receiver(create_app(running, setup)), inner, is_public=False))
        # First to stop, so that deliveries are still stored while the last jobs end.
        stack.callback(_stop, running)
        logger.info("listening on %s; deliveries go to /webhook", address)
        print(f"The pages are at {address}/\nTheir password is in {where_to_find(workspace.settings)}\n", flush=True)
        if setup:
            link = setup.link(address)
            print(f"No GitHub App is set up yet. To register one, open this one-time link:\n\n  {link}\n", flush=True)
        while not signals:
            receiver.join(0.1)
            if not (signals or (receiver.is_alive() and pages.is_alive())):
                raise FixtrailError("the server stopped answering requests, and must be started again")
    logger.info("stopped")
    gc.freeze()  # Or Python would spend seconds on collecting the model's libraries before it exits.


def _stop(running: Running) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A second Ctrl-C need not wait, and loses nothing.
    deadline = threading.Timer(STOP_SECONDS, _stop_now)
    deadline.daemon = True
    deadline.start()
    logger.info("stopping once the running jobs have ended")
    running.stop()


def _stop_now() -> None:
    logger.warning("stopped in the middle of a job, which the next worker will run again")
    os._exit(1)
