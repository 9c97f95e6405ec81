"""Listens on a socket, and serves an application there from a thread."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from signatures.errors import FixtrailError

LAST_REQUESTS_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise FixtrailError(f"cannot listen on {host}:{port}: {str(error.strerror).partition(' (')[0]}") from None
    # Accepted connections inherit this. Without it, each answer on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def serving(app: ASGIApp, listener: socket.socket, *, is_public: bool) -> Iterator[threading.Thread]:
    """Off the main thread uvicorn leaves signals alone, so that the parts can be stopped in order."""
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # The set-up link's token would be in it.
        timeout_graceful_shutdown=LAST_REQUESTS_SECONDS,
        ws="none",
        proxy_headers=is_public,
        date_header=is_public,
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
