"""Runs the web application and the worker until the process is told to stop."""

import logging
import os
import signal
import socket

import uvicorn

from bot.events.running import Running
from bot.events.service import Service
from bot.setup.flow import Setup
from bot.web.app import create_app
from bot.web.logs import start_logging
from bot.workspace import Workspace
from signatures.errors import FixtrailError

STOP_SECONDS = 5
logger = logging.getLogger(__name__)


def run_server(workspace: Workspace, host: str, port: int) -> None:
    start_logging()
    with _listen(host, port) as listener:
        address = _address_of(listener)
        running = Running(Service(workspace))
        if workspace.settings.workers:
            running.warm_up.start()
        running.start()
        setup = None if running.service.is_connected else Setup(workspace.settings, running.start)
        logger.info("listening on %s; deliveries go to /webhook", address)
        if setup:
            print(
                f"No GitHub App is set up yet. To register one, open this one-time link:\n\n  {setup.link(address)}\n",
                flush=True,
            )
        # No access log: the set-up link's token would be in it.
        config = uvicorn.Config(
            create_app(running, setup), log_config=None, access_log=False, timeout_graceful_shutdown=STOP_SECONDS
        )
        server = uvicorn.Server(config)
        # Once it has stopped, uvicorn raises the signal again, which by default would end the process there.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        try:
            server.run([listener])
        finally:
            _stop(running)


def _stop(running: Running) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A second Ctrl-C need not wait, and loses nothing.
    logger.info("stopping once the running jobs have ended")
    if not running.stop():
        logger.warning("stopped in the middle of a job, which the next worker will run again")
        os._exit(0)  # Python would wait for the job's thread.
    logger.info("stopped")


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
