"""Receives GitHub's webhooks. GitHub never resends one, so each is stored before it is answered."""

import asyncio
import hashlib
import hmac
import logging
import re
import time
from typing import Literal
from urllib.parse import parse_qs

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from bot.jobs.deliveries import STORAGE_ERRORS, Delivery
from bot.runtime.payloads import MalformedDelivery, wanted_delivery
from bot.server.queue.jobs import JobQueue
from bot.server.running import Running

MAX_BYTES = 25 * 1024 * 1024
"""GitHub sends nothing larger."""
_SIGNATURE = re.compile(r"sha256=[0-9a-f]{64}")
_HEADER_WORD = re.compile(r"[\w.:-]{1,100}", re.ASCII)
Status = Literal["stored", "repeat", "ignored"]
logger = logging.getLogger(__name__)


class _GroupCommit:
    """Deliveries that arrive during one write are stored together by the next, so a burst needs few transactions."""

    def __init__(self, jobs: JobQueue) -> None:
        self._jobs = jobs
        self._waiting: list[Delivery] = []
        self._next_write: asyncio.Task[list[Delivery]]
        self._writing = asyncio.Lock()

    async def store(self, delivery: Delivery) -> bool:
        """Return once the delivery is committed: True if it is new, False for a repeat."""
        if not self._waiting:
            self._next_write = asyncio.create_task(self._write())
        self._waiting.append(delivery)
        return any(each is delivery for each in await asyncio.shield(self._next_write))

    async def _write(self) -> list[Delivery]:
        async with self._writing:
            batch, self._waiting = self._waiting, []
            return await run_in_threadpool(self._jobs.add_deliveries, *batch)


def webhook_routes(running: Running) -> APIRouter:
    router = APIRouter()
    writer = _GroupCommit(running.jobs)

    @router.post("/webhook")
    async def receive(request: Request) -> JSONResponse:
        started, guid = time.perf_counter(), request.headers.get("X-GitHub-Delivery", "")[:100]
        try:
            status = await _take(running, writer, request)
        except HTTPException as refusal:
            logger.warning("refused a delivery: %s", refusal.detail, extra={"delivery": guid})
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code)
        else:
            logger.info("%s delivery: %s", request.headers["X-GitHub-Event"], status, extra={"delivery": guid})
            answer = JSONResponse({"status": status}, 202)
        running.metrics.webhook_time.labels(answer.status_code).observe(time.perf_counter() - started)
        return answer

    return router


async def _take(running: Running, writer: _GroupCommit, request: Request) -> Status:
    settings = running.service.workspace.settings
    if settings.webhook_secret is None:
        raise HTTPException(503, "This server has no webhook secret yet, so it takes no deliveries.")
    body = await _verified_body(request, settings.webhook_secret.get_secret_value())
    guid, event = _header(request, "X-GitHub-Delivery"), _header(request, "X-GitHub-Event")
    try:
        delivery = wanted_delivery(running.may_store_for, guid, event, _json_in(body))
        if delivery is None:
            return "ignored"
        return "stored" if await writer.store(delivery) else "repeat"
    except MalformedDelivery as error:
        raise HTTPException(400, f"Malformed delivery: {error}") from None
    except STORAGE_ERRORS as error:
        logger.error("could not store a delivery: %s", str(error).partition("\n")[0], extra={"delivery": guid})
        raise HTTPException(503, "The delivery could not be stored.") from None


async def _verified_body(request: Request, secret: str) -> bytes:
    too_large = HTTPException(413, f"A delivery may have up to {MAX_BYTES // 1024**2} MiB.")
    if int(request.headers.get("content-length", 0)) > MAX_BYTES:
        raise too_large
    signature = request.headers.get("X-Hub-Signature-256", "")
    if not _SIGNATURE.fullmatch(signature):
        raise HTTPException(401, "The delivery is not signed.")
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BYTES:
                raise too_large
    except ClientDisconnect:
        raise HTTPException(400, "The delivery was cut short.") from None
    if not hmac.compare_digest(signature, "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()):
        raise HTTPException(401, "The signature does not match the webhook secret.")
    return bytes(body)


def _header(request: Request, name: str) -> str:
    value = request.headers.get(name, "")
    if not _HEADER_WORD.fullmatch(value):
        raise HTTPException(400, f"The {name} header is missing or malformed.")
    return value


def _json_in(body: bytes) -> bytes:
    """Return the JSON of a body. With the content type `form`, it is in the field `payload`."""
    if not body.startswith(b"payload="):
        return body
    return parse_qs(body.partition(b"&")[0].decode(errors="replace")).get("payload", [""])[0].encode()
