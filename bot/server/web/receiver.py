"""The small process that owns the port. It answers deliveries itself, and forwards every other request.

In the main process, each step of an answer would wait for the GIL behind the workers.
"""

import multiprocessing
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from socket import socket

import sqlalchemy as sa
from fastapi import FastAPI, Request, Response
from prometheus_client import CollectorRegistry, generate_latest

from bot.jobs.deliveries import DeliveryStore
from bot.jobs.store import JobStore
from bot.server.web.forwarding import Forwarder
from bot.server.web.logs import start_logging
from bot.server.web.serving import address_of, serving
from bot.server.web.webhook import webhook_routes
from bot.settings.operator import OperatorSettings
from bot.store.migrate import open_database
from index.store.database import Database

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def receiving(settings: OperatorSettings, database: Database, public: socket, inner: socket) -> Iterator[BaseProcess]:
    """Call this before starting any thread. The receiver runs until its lifeline closes, as a kill closes it too."""
    # Forking saves importing everything again, but is safe only on Linux.
    context = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
    database.engine.dispose()  # No connection may cross a fork.
    far_end, lifeline = context.Pipe(duplex=False)
    arguments = [settings, database.url, public, address_of(inner), far_end, [lifeline, inner]]
    process = context.Process(target=_receive, args=arguments, name="receiver")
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


def _receive(
    settings: OperatorSettings,
    url: sa.URL,
    listener: socket,
    main: str,
    lifeline: Connection,
    not_ours: list[Connection | socket],
) -> None:
    for inherited in not_ours:
        inherited.close()
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    start_logging()
    with closing(open_database(url)) as database:
        app = receiver_app(settings, database, main)
        with serving(app, listener, is_public=True) as thread:
            while not lifeline.poll(1):
                if not thread.is_alive():
                    sys.exit(1)
