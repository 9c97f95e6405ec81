"""Carries a request from the receiver to the main process, which sees it as if it had come directly."""

import json
from collections.abc import AsyncIterator, Iterable

import httpx
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

_ORIGIN = b"x-fixtrail-origin"
_ORIGIN_KEYS = ("client", "server", "scheme")
_NOT_PASSED_ON = {_ORIGIN, b"connection", b"expect", b"keep-alive", b"transfer-encoding", b"upgrade"}


class Forwarder:
    def __init__(self, address: str) -> None:
        self._address = httpx.URL(address)
        # Not a client, which would keep one visitor's cookies for the next, and obey proxy variables.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        # Plain HTTP on loopback has no use for certificates, which are slow to load.
        self._transport = httpx.AsyncHTTPTransport(verify=False, trust_env=False, limits=limits)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = await self.answer(Request(scope, receive))
        await answer(scope, receive, send)

    async def answer(self, request: Request) -> Response:
        scope = request.scope
        origin = json.dumps({key: scope[key] for key in _ORIGIN_KEYS}).encode()
        target = scope["raw_path"] + (b"?" + scope["query_string"] if scope["query_string"] else b"")
        headers = [*_passed_on(request.headers.raw), (_ORIGIN, origin)]
        passed = httpx.Request(
            request.method, self._address, headers=headers, content=_body_of(request), extensions={"target": target}
        )
        try:
            reply = await self._transport.handle_async_request(passed)
            answer = Response(b"".join([chunk async for chunk in reply.aiter_raw()]), reply.status_code)
        except (httpx.TransportError, ClientDisconnect):
            return JSONResponse({"detail": "The server did not answer."}, 503)
        answer.raw_headers = _passed_on(reply.headers.raw)
        return answer


def behind_receiver(app: ASGIApp) -> ASGIApp:
    async def restoring_the_origin(scope: Scope, receive: Receive, send: Send) -> None:
        if origin := dict(scope.get("headers", ())).get(_ORIGIN):
            told = json.loads(origin)
            scope.update({key: tuple(told[key]) if isinstance(told[key], list) else told[key] for key in _ORIGIN_KEYS})
        await app(scope, receive, send)

    return restoring_the_origin


def _body_of(request: Request) -> AsyncIterator[bytes] | None:
    """Streamed, so that a route's own limit on its size still holds."""
    has_body = "content-length" in request.headers or "transfer-encoding" in request.headers
    return request.stream() if has_body else None


def _passed_on(headers: Iterable[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    return [(name.lower(), value) for name, value in headers if name.lower() not in _NOT_PASSED_ON]
