"""Runs the web application and the worker until the process is told to stop."""

import gc
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import uvicorn
from starlette.types import ASGIApp

from bot.server.pages.password import admin_password, where_to_find
from bot.server.running import Running
from bot.server.setup.flow import Setup
from bot.server.web.app import create_app
from bot.server.web.logs import start_logging
from bot.workspace import Workspace
from signatures.errors import FixtrailError

STOP_SECONDS = 25
"""Container platforms commonly allow 30 before they kill."""
LAST_REQUESTS_SECONDS = 5
SWITCH_SECONDS = 0.0001
"""A request waits this long for a busy worker's GIL after each system call. Python's default is 5 ms."""
logger = logging.getLogger(__name__)


def run_server(workspace: Workspace, host: str, port: int) -> None:
    start_logging()
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()  # Imported modules are never garbage, and scanning them would delay a response.
    admin_password(workspace.settings)  # Create it, or fail, before any worker starts.
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda heard, _: signals.append(heard))
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        address = _address_of(listener)
        running = Running(workspace)
        running.start()
        if workspace.settings.workers:
            running.warm_up.start()
        setup = None if running.service.is_connected else Setup(workspace.settings, running.start)
        http = stack.enter_context(_serving(create_app(running, setup), listener))
        # The worker stops first, so that deliveries are still stored while the last jobs end.
        stack.callback(_stop, running)
        logger.info("listening on %s; deliveries go to /webhook", address)
        print(f"The pages are at {address}/\nTheir password is in {where_to_find(workspace.settings)}\n", flush=True)
        if setup:
            link = setup.link(address)
            print(f"No GitHub App is set up yet. To register one, open this one-time link:\n\n  {link}\n", flush=True)
        while not signals:
            http.join(0.1)
            if not http.is_alive():
                raise FixtrailError("the server stopped answering requests, and must be started again")
    logger.info("stopped")
    gc.freeze()  # Otherwise Python spends seconds collecting the model's libraries before it exits.


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise FixtrailError(f"cannot listen on {host}:{port}: {str(error.strerror).partition(' (')[0]}") from None
    # Accepted connections inherit this. Without it, each answer on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def _serving(app: ASGIApp, listener: socket.socket) -> Iterator[threading.Thread]:
    """Serve `app` from a thread. There uvicorn leaves signals alone, so the parts can be stopped in order."""
    # uvicorn picks uvloop and httptools by itself. They need the GIL far less often than asyncio and h11.
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # The set-up link's token would be in it.
        timeout_graceful_shutdown=LAST_REQUESTS_SECONDS,
        ws="none",
        server_header=False,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], name="http", daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        server.should_exit = True
        thread.join()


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
