"""Requests, replies and the table of routes."""

import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlencode


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    """Names are in lower case."""
    body: bytes
    caller: object = None
    status: int | None = None
    """Of the reply; None if the connection was cut."""
    arrived: float = field(default_factory=time.monotonic)

    @property
    def json(self):
        try:
            return json.loads(self.body or b"{}")
        except ValueError:
            raise Refusal(400, "Problems parsing JSON") from None


@dataclass
class Reply:
    body: object = None
    """Bytes go out as they are, anything else as JSON."""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


class Refusal(Exception):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None, **details):
        self.reply = Reply({"message": message, "status": str(status), **details}, status, headers or {})


@dataclass(frozen=True)
class Route:
    method: str
    template: str
    """As in GitHub's OpenAPI description."""
    pattern: re.Pattern
    needs: str
    """`nothing`, `jwt`, `token`, or a permission and its level, such as `issues:write`."""
    handler: Callable


ROUTES: list[Route] = []


def route(method: str, template: str, needs: str):
    def placeholder(match):
        name = match[1]
        if name.endswith(("_id", "_number")):
            return rf"(?P<{name}>\d+)"
        return f"(?P<{name}>{'.*' if name == 'path' else '[^/]+'})"

    def register(handler):
        pattern = re.compile(re.sub(r"\{(\w+)\}", placeholder, template))
        ROUTES.append(Route(method, template, pattern, needs, handler))
        return handler

    return register


def paged(github, request: Request, items: list, render: Callable) -> Reply:
    size = min(int(request.query.get("per_page", 30)), 100)
    page = int(request.query.get("page", 1))
    last = -(-len(items) // size)
    links = [
        f'<{github.url}{request.path}?{urlencode(request.query | {"page": number})}>; rel="{relation}"'
        for relation, number in (("next", page + 1), ("last", last))
        if page < last
    ]
    shown = [render(item) for item in items[(page - 1) * size : page * size]]
    return Reply(shown, headers={"Link": ", ".join(links)} if links else {})
