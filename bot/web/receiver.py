"""The small process that owns the port. It answers deliveries itself, and forwards every other request.

In the main process, each step of an answer would wait for the GIL behind the workers.
"""

import gc
import multiprocessing
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

import sqlalchemy as sa
from fastapi import FastAPI, Request, Response
from prometheus_client import CollectorRegistry, generate_latest

from bot.jobs.deliveries import DeliveryStore
from bot.jobs.store import JobStore
from bot.settings.operator import OperatorSettings
from bot.web.forwarding import Forwarder
from bot.web.logs import start_logging
from bot.web.serving import serving
from bot.web.webhook import webhook_routes
from index.store.database import Database

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def receiving(settings: OperatorSettings, url: sa.URL, listener: socket.socket, main: str) -> Iterator[BaseProcess]:
    """It runs until its lifeline closes, so it also ends when this process is killed."""
    context = multiprocessing.get_context("spawn")
    far_end, lifeline = context.Pipe(duplex=False)
    process = context.Process(target=_receive, args=[settings, url, listener, main, far_end], name="receiver")
    process.start()
    try:
        yield process
    finally:
        lifeline.close()
        process.join()


def receiver_app(settings: OperatorSettings, database: Database, main: str) -> FastAPI:
    registry, forwarder = CollectorRegistry(), Forwarder(main)
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.include_router(webhook_routes(settings, DeliveryStore(database, JobStore(database)), registry))
    app.router.default = forwarder

    @app.get("/metrics")
    async def metrics(request: Request) -> Response:
        """The main process checks the token."""
        answer = await forwarder.answer(request)
        if answer.status_code != 200:
            return answer
        return Response(bytes(answer.body) + generate_latest(registry), media_type=answer.headers["content-type"])

    return app


def _receive(settings: OperatorSettings, url: sa.URL, listener: socket.socket, main: str, lifeline: Connection) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    start_logging()
    with closing(Database(url)) as database:
        app = receiver_app(settings, database, main)
        gc.freeze()  # Or a full collection of all that was imported would hold up an answer.
        with serving(app, listener, is_public=True) as thread:
            while not lifeline.poll(1):
                if not thread.is_alive():
                    sys.exit(1)
