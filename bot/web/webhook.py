"""Takes GitHub's deliveries. GitHub never sends one again, so each is stored before it is answered."""

import hashlib
import hmac
import logging
import re
from urllib.parse import parse_qs

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from bot.events.intake import take_delivery
from bot.events.payloads import MalformedDelivery
from bot.events.service import Service

MAX_BYTES = 25 * 1024 * 1024
"""GitHub sends nothing larger."""
_SIGNATURE = re.compile(r"sha256=[0-9a-f]{64}")
_HEADER_WORD = re.compile(r"[\w.:-]{1,100}", re.ASCII)
logger = logging.getLogger(__name__)


def webhook_routes(service: Service) -> APIRouter:
    router = APIRouter()

    @router.post("/webhook")
    async def receive(request: Request) -> JSONResponse:
        if service.webhook_secret is None:
            raise HTTPException(503, "This server has no webhook secret yet, so it takes no deliveries.")
        body = await _verified_body(request, service.webhook_secret)
        guid, event = _header(request, "X-GitHub-Delivery"), _header(request, "X-GitHub-Event")
        try:
            status = await run_in_threadpool(take_delivery, service, guid, event, _json_in(body))
        except MalformedDelivery as error:
            raise HTTPException(400, f"Malformed delivery: {error}") from None
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            logger.error("delivery %s could not be stored: %s", guid, str(error).partition("\n")[0])
            raise HTTPException(503, "The delivery could not be stored.") from None
        return JSONResponse({"status": status}, 202)

    return router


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
