"""Decides whether a delivery is kept."""

from bot.jobs.deliveries import Delivery
from bot.runtime.payloads import INSTALLATION_EVENTS, KNOWN_EVENTS, delivery_of, read_payload
from bot.settings.operator import OperatorSettings

_LEAVING = ("deleted", "removed", "transferred")


def wanted_delivery(settings: OperatorSettings, guid: str, event: str, body: bytes) -> Delivery | None:
    """None for one that changes nothing here, or whose owner is not served."""
    if event not in KNOWN_EVENTS:
        return None
    payload = read_payload(body)
    delivery = delivery_of(guid, event, body, payload)
    owner = payload.repository.owner if payload.repository else payload.account or ""
    # Data that we hold must go even when its owner is no longer allowed, or has just become another.
    is_leaving = event in (*INSTALLATION_EVENTS, "repository") and payload.action in _LEAVING
    return delivery if is_leaving or settings.allows_owner(owner) else None
