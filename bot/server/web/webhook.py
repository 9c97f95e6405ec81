"""Takes GitHub's deliveries. GitHub never sends one again, so each is stored before it is answered."""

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
from prometheus_client import CollectorRegistry
from starlette.background import BackgroundTask
from starlette.requests import ClientDisconnect

from bot.jobs.deliveries import STORAGE_ERRORS, DeliveryStore
from bot.jobs.metrics import webhook_timings
from bot.runtime.intake import wanted_delivery
from bot.runtime.payloads import MalformedDelivery
from bot.settings.operator import OperatorSettings

MAX_BYTES = 25 * 1024 * 1024
"""GitHub sends nothing larger."""
_SIGNATURE = re.compile(r"sha256=[0-9a-f]{64}")
_HEADER_WORD = re.compile(r"[\w.:-]{1,100}", re.ASCII)
Status = Literal["stored", "repeat", "ignored"]
logger = logging.getLogger(__name__)


def webhook_routes(settings: OperatorSettings, deliveries: DeliveryStore, registry: CollectorRegistry) -> APIRouter:
    router = APIRouter()
    timings = webhook_timings(registry)

    @router.post("/webhook")
    async def receive(request: Request) -> JSONResponse:
        started, guid = time.perf_counter(), request.headers.get("X-GitHub-Delivery", "")[:100]
        try:
            status = await _take(settings, deliveries, request)
        except HTTPException as refusal:
            logger.warning("refused a delivery: %s", refusal.detail, extra={"delivery": guid})
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code)
        else:
            after = BackgroundTask(_after_answering, deliveries, guid, request.headers["X-GitHub-Event"], status)
            answer = JSONResponse({"status": status}, 202, background=after)
        timings.labels(answer.status_code).observe(time.perf_counter() - started)
        return answer

    return router


async def _take(settings: OperatorSettings, deliveries: DeliveryStore, request: Request) -> Status:
    settings.adopt_stored_app()  # Set-up may have just ended, in the main process.
    if settings.webhook_secret is None:
        raise HTTPException(503, "This server has no webhook secret yet, so it takes no deliveries.")
    body = await _verified_body(request, settings.webhook_secret.get_secret_value())
    guid, event = _header(request, "X-GitHub-Delivery"), _header(request, "X-GitHub-Event")
    return await run_in_threadpool(_store, settings, deliveries, guid, event, body)


def _store(settings: OperatorSettings, deliveries: DeliveryStore, guid: str, event: str, body: bytes) -> Status:
    try:
        delivery = wanted_delivery(settings, guid, event, _json_in(body))
        if delivery is None:
            return "ignored"
        return "stored" if deliveries.receive(delivery) else "repeat"
    except MalformedDelivery as error:
        raise HTTPException(400, f"Malformed delivery: {error}") from None
    except STORAGE_ERRORS as error:
        logger.error("could not store a delivery: %s", str(error).partition("\n")[0], extra={"delivery": guid})
        raise HTTPException(503, "The delivery could not be stored.") from None


def _after_answering(deliveries: DeliveryStore, guid: str, event: str, status: Status) -> None:
    logger.info("%s delivery: %s", event, status, extra={"delivery": guid})
    deliveries.flush()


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
    """A webhook whose content type is `form` has its JSON in one field."""
    if not body.startswith(b"payload="):
        return body
    return parse_qs(body.partition(b"&")[0].decode(errors="replace")).get("payload", [""])[0].encode()
