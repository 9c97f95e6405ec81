"""What the operator chooses on the set-up page, and the App manifest that follows from it."""

import ipaddress
import re
import secrets
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from bot.github.app import EVENTS, PERMISSIONS
from bot.settings.operator import PUBLIC_API_URL, OperatorSettings

LONGEST_APP_NAME = 34
_ACCOUNT = re.compile(r"[A-Za-z0-9][\w-]{0,38}", re.ASCII)
_BEFORE_ACCOUNT = re.compile(r"^(?:\w+://[^/]+/|[\w.-]+\.[a-z]+/)?/*(?:orgs/|organizations/)?@?")
_OUR_PAGE = re.compile(r"(?<!/)/(?:webhook|setup|login)/?(?:\?.*)?$")
_DESCRIPTION = "Follows a bug report to its fix, and checks whether the reporter's build has it."


@dataclass(frozen=True, slots=True)
class Choices:
    address: str
    """Where GitHub reaches this server."""
    organization: str
    """Empty for the operator's own account."""
    mode: str

    @classmethod
    def as_typed(cls, address: str, organization: str, mode: str) -> "Choices":
        """People leave out the scheme, and paste the webhook's URL or this page's, or the organization's."""
        address = _OUR_PAGE.sub("", address.strip()).rstrip("/")
        if address and "://" not in address:
            address = f"https://{address}"
        path = _BEFORE_ACCOUNT.sub("", organization.strip())
        return cls(address, path.partition("/")[0] or path, mode)

    @property
    def webhook_url(self) -> str:
        return f"{self.address}/webhook"

    def mistakes(self, settings: OperatorSettings) -> dict[str, str]:
        """By the name of the field."""
        found = {}
        if not _is_plain_url(self.address):
            found["address"] = "Enter an address such as https://fixtrail.example.org."
        elif settings.github_api_url == PUBLIC_API_URL and is_local(self.address):
            found["address"] = "GitHub cannot reach this address. Enter a public one, or that of a tunnel."
        if self.organization and not _ACCOUNT.fullmatch(self.organization):
            found["organization"] = "Enter the name as it stands in the organization's URL."
        elif self.organization and not settings.allows_owner(self.organization):
            found["organization"] = "This server does not serve that owner: it is not in FIXTRAIL_ALLOWED_OWNERS."
        if self.mode not in ("live", "shadow"):
            found["mode"] = "Choose one of the two."
        return found


def manifest_for(choices: Choices, return_url: str) -> dict[str, object]:
    return {
        # No two Apps on GitHub may share a name.
        "name": f"fixtrail-{choices.organization or secrets.token_hex(3)}"[:LONGEST_APP_NAME],
        "description": _DESCRIPTION,
        "url": choices.address,
        "hook_attributes": {"url": choices.webhook_url, "active": True},
        "redirect_url": return_url,
        "public": False,
        "default_permissions": PERMISSIONS,
        "default_events": list(EVENTS),
    }


def registration_url(settings: OperatorSettings, choices: Choices, state: str) -> str:
    account = f"/organizations/{choices.organization}" if choices.organization else ""
    return f"{settings.github_url}{account}/settings/apps/new?{urlencode({'state': state})}"


def is_local(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal"))


def _is_plain_url(address: str) -> bool:
    try:
        parts = urlsplit(address)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(is_usable) and not re.search(r"[\s@?#\\<>\"]", address)
