"""Decides whether a delivery is kept, and keeps it."""

from dataclasses import replace
from datetime import datetime
from typing import Literal

from bot.events.payloads import KNOWN_EVENTS, delivery_of, read_payload
from bot.events.service import Service

Status = Literal["stored", "repeat", "ignored"]


def take_delivery(service: Service, guid: str, event: str, body: bytes, sent_at: datetime | None = None) -> Status:
    if event not in KNOWN_EVENTS:
        return "ignored"
    payload = read_payload(body)
    delivery = delivery_of(guid, event, body, payload)
    owner = payload.repository.owner if payload.repository else payload.account or ""
    # Data that we hold must go even when its owner is no longer allowed, or has just become another.
    is_leaving = event in ("installation", "installation_repositories", "repository") and payload.action in (
        "deleted",
        "removed",
        "transferred",
    )
    if delivery is None or not (is_leaving or service.workspace.settings.allows_owner(owner)):
        return "ignored"
    is_new = service.deliveries.add(replace(delivery, received_at=sent_at) if sent_at else delivery)
    return "stored" if is_new else "repeat"
