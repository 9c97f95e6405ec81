"""Speaks HTTP on loopback, and lets planned faults strike."""

import contextlib
import gzip
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.fake_github.dispatch import dispatch
from tests.support.fake_github.http import Reply, Request


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, github):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.github = github
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.connections: set[socket.socket] = set()
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self.connection)
        # Tests kill clients in the middle of a request.
        with contextlib.suppress(ConnectionError):
            super().handle()
        self.server.connections.discard(self.connection)

    def log_message(self, *_):
        pass

    def _serve(self):
        github, request = self.server.github, self._read()
        with github.atomically():
            github.requests.append(request)
            fault = github.faults.striking(request)
            reply = dispatch(github, request) if fault is None or fault.takes_effect else None
            reply = fault.reply if fault else reply
            request.status = reply and reply.status
        # Not on this thread: the receiver may be waiting for its next request on this connection.
        if request.method != "GET":
            threading.Thread(target=github.webhooks.flush, daemon=True).start()
        if reply is None:
            self.close_connection = True
        else:
            self._write(reply)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = _serve

    def _read(self) -> Request:
        headers = {name.lower(): value for name, value in self.headers.items()}
        if headers.get("transfer-encoding") == "chunked":
            body = b"".join(iter(self._read_chunk, b""))
        else:
            body = self.rfile.read(int(headers.get("content-length", 0)))
            if len(body) < int(headers.get("content-length", 0)):
                raise ConnectionAbortedError
        if headers.get("content-encoding") == "gzip":
            body = gzip.decompress(body)
        address = urlsplit(self.path)
        path = "/graphql" if address.path == "/api/graphql" else address.path.removeprefix("/api/v3")
        return Request(self.command, path, dict(parse_qsl(address.query)), headers, body)

    def _read_chunk(self) -> bytes:
        chunk = self.rfile.read(int(self.rfile.readline(), 16))
        self.rfile.readline()
        return chunk

    def _write(self, reply: Reply):
        body = reply.body
        if not isinstance(body, bytes):
            body = b"" if body is None else json.dumps(body).encode()
        self.send_response(reply.status)
        headers = {"Content-Type": "application/json; charset=utf-8", "Content-Length": len(body)} | reply.headers
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
