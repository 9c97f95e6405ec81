"""REST and GraphQL calls that return plain JSON, never repeat a write, and never sleep out a rate limit."""

import json
import math
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol
from urllib.parse import urlsplit

import requests
from github import Github
from github.Requester import Requester

from bot.github.errors import GitHubError, NotFound, OverBudget, RateLimited, TooHeavy, Unavailable

# Later versions drop `merge_commit_sha`.
API_VERSION = "2022-11-28"
TIMEOUT_SECONDS = 20
PAGE_SIZE = 100
READ_RETRY_SECONDS = (0.1, 0.5)
UNSTATED_WAIT_SECONDS = 60
LONGEST_UNSTATED_WAIT_SECONDS = 3600
MAX_REDIRECTS = 3
_DEAREST_CALL = {"core": 1, "graphql": 2}


class TokenSource(Protocol):
    def token(self) -> str: ...

    def discard(self, token: str) -> bool:
        """GitHub rejected this token. Return whether asking again would give another."""


@dataclass(frozen=True, slots=True, repr=False)
class PlainToken:
    value: str

    def token(self) -> str:
        return self.value

    def discard(self, token: str) -> bool:
        return False


@dataclass(frozen=True, slots=True)
class _Reply:
    status: int
    headers: Mapping[str, str]
    data: Any


class GitHubClient:
    """Calls GitHub's API. Thread-safe: each thread gets its own PyGithub requester, since those are not."""

    def __init__(self, api_url: str, tokens: TokenSource | None = None, *, remembers_rights: bool = False) -> None:
        self.api_url = api_url
        self.rights: dict[tuple[str, str], bool] | None = {} if remembers_rights else None
        """Who may triage each repository. Only a process that soon ends keeps the answers."""
        self._spent = {"core": 0, "graphql": 0}
        self._most, self._reserve = {"core": math.inf, "graphql": math.inf}, 0
        self.requests_made = 0
        self.quota: dict[str, int] = {}
        """What remains of each rate limit (`core`, `graphql`), as of the last reply."""
        self.page_sizes: dict[tuple[str, str], float] = {}
        """For each repository and kind of thread, how many one query could lately take."""
        self._tokens = tokens
        self._local = threading.local()
        self._limited_until: dict[str, float] = {}
        self._unstated_wait = UNSTATED_WAIT_SECONDS
        self._write_lock = threading.Lock()
        self._last_write = float("-inf")

    @classmethod
    def with_token(cls, api_url: str, token: str) -> "GitHubClient":
        return cls(api_url, PlainToken(token), remembers_rights=True)

    @contextmanager
    def budget(self, *, requests: float = math.inf, points: float = math.inf, reserve: int = 0) -> Iterator[None]:
        """Raise `OverBudget` past so many more REST requests or GraphQL points, or with only `reserve` left of a limit.

        Budgets nest, and are for a client that one thread uses.
        """
        outer = self._most, self._reserve
        more = {"core": requests, "graphql": points}
        self._most = {
            resource: min(most, self._spent[resource] + more[resource]) for resource, most in self._most.items()
        }
        self._reserve = max(self._reserve, reserve)
        try:
            yield
        finally:
            self._most, self._reserve = outer

    def token(self) -> str | None:
        """Return the current token, which git takes as the password of the user `x-access-token`."""
        return self._tokens.token() if self._tokens else None

    def get(self, path: str, **parameters: object) -> Any:
        return self._read("GET", path, parameters).data

    def pages(self, path: str, *, key: str | None = None, **parameters: object) -> Iterator[Any]:
        """Yield every item of a paginated list. `key` names the list if the reply wraps it in an object."""
        reply = self._read("GET", path, {"per_page": PAGE_SIZE, **parameters})
        while True:
            yield from reply.data[key] if key else reply.data
            links = requests.utils.parse_header_links(reply.headers.get("link", ""))
            following = next((link["url"] for link in links if link.get("rel") == "next"), None)
            if following is None:
                return
            reply = self._read("GET", following)

    def send(self, verb: str, path: str, body: object = None) -> Any:
        """Send a write, once. After `Unavailable`, check whether it happened before sending it again."""
        data = self._call(verb, path, body=body).data
        # Reads go on working under a limit on writes, so only a write shows that it is over.
        self._unstated_wait = UNSTATED_WAIT_SECONDS
        return data

    @contextmanager
    def turn_to_write(self, gap_seconds: float) -> Iterator[None]:
        """Run one write at a time, with the pause between writes that GitHub asks for."""
        with self._write_lock:
            time.sleep(max(self._last_write + gap_seconds - time.monotonic(), 0))
            yield
            self._last_write = time.monotonic()

    def graphql(self, query: str, *, can_shrink: bool = False, **variables: object) -> dict[str, Any]:
        """The `data` of a query, in which whatever does not exist or is hidden from a timeline is null.

        With `can_shrink`, a query that times out raises `TooHeavy` at once, and is not sent again.
        """
        body, url = {"query": query, "variables": variables}, self._requester.graphql_url
        try:
            reply = self._call("POST", url, body=body) if can_shrink else self._read("POST", url, body=body)
        except Unavailable as error:
            if not can_shrink:
                raise
            if error.status in (None, 502, 504):
                raise TooHeavy(str(error), error.status) from None
            reply = self._read("POST", url, body=body)
        errors = [error for error in reply.data.get("errors") or [] if not _is_harmless(error)]
        message = "; ".join(str(error.get("message")) for error in errors) or _message(reply)
        types, said = {str(error.get("type")) for error in errors}, message.lower()
        if any(each.startswith("RATE_LIMIT") for each in types) or "rate limit" in said:
            raise self._hold_back("graphql", reply.headers)
        data: dict[str, Any] | None = reply.data.get("data")
        if errors or data is None:
            # The partial data that comes with these must not be kept: what it lacks would count as deleted.
            is_heavy = "RESOURCE_LIMITS_EXCEEDED" in types or "something went wrong" in said or "timeout" in said
            raise (TooHeavy if is_heavy else GitHubError)(f"GitHub refused a GraphQL query: {message}")
        self._spent["graphql"] += (data.get("rateLimit") or {}).get("cost", 1) - 1
        return data

    def _read(self, verb: str, url: str, parameters: dict[str, object] | None = None, body: object = None) -> _Reply:
        for pause in READ_RETRY_SECONDS:
            try:
                return self._call(verb, url, parameters, body)
            except Unavailable:
                time.sleep(pause)
        return self._call(verb, url, parameters, body)

    def _call(self, verb: str, url: str, parameters: dict[str, object] | None = None, body: object = None) -> _Reply:
        resource = "graphql" if url == self._requester.graphql_url else "core"
        if (wait := self._limited_until.get(resource, 0) - time.monotonic()) > 0:
            raise RateLimited(wait)
        is_in_reserve = self._reserve and self.quota.get(resource, math.inf) <= self._reserve
        if is_in_reserve or self._spent[resource] + _DEAREST_CALL[resource] > self._most[resource]:
            raise OverBudget
        self._spent[resource] += 1
        reply = self._authenticated(verb, url, parameters, body)
        for _ in range(MAX_REDIRECTS):
            # A renamed repository answers a write with 307 and does nothing; PyGithub takes that for success.
            if reply.status in (307, 308) and "location" in reply.headers:
                reply = self._authenticated(verb, reply.headers["location"], None, body)
        if (remaining := reply.headers.get("x-ratelimit-remaining", "")).isdigit():
            self.quota[resource] = int(remaining)
        if reply.status < 300:
            return reply
        if _is_rate_limit(reply):
            raise self._hold_back(resource, reply.headers)
        raise _failure(verb, url, reply)

    def _authenticated(self, verb: str, url: str, parameters: dict[str, object] | None, body: object) -> _Reply:
        token = self.token()
        reply = self._exchange(verb, url, parameters, body, token)
        if reply.status == 401 and self._tokens and token and self._tokens.discard(token):
            return self._exchange(verb, url, parameters, body, self.token())
        return reply

    def _exchange(
        self, verb: str, url: str, parameters: dict[str, object] | None, body: object, token: str | None
    ) -> _Reply:
        if not url.startswith("/") and urlsplit(url).hostname != urlsplit(self.api_url).hostname:
            raise GitHubError(f"GitHub pointed to another host, {urlsplit(url).hostname}, which was not followed")
        headers = {"Accept": "application/vnd.github+json"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        self.requests_made += 1
        try:
            status, reply_headers, text = self._requester.requestJson(verb, url, parameters, headers, body)
        except requests.RequestException as error:
            raise Unavailable(f"no answer from {self.api_url} ({type(error).__name__})") from None
        except RuntimeError as error:  # PyGithub's word for a redirect that it will not follow
            raise GitHubError(str(error)) from None
        try:
            return _Reply(status, reply_headers, json.loads(text) if text else None)
        except ValueError:
            if status < 300:
                raise Unavailable(f"the answer from {self.api_url} is not JSON", status) from None
            return _Reply(status, reply_headers, None)

    def _hold_back(self, resource: str, headers: Mapping[str, str]) -> RateLimited:
        """Block every thread's calls until the rate limit ends, since GitHub bans clients that keep asking."""
        if headers.get("retry-after", "").isdigit():
            wait: float = int(headers["retry-after"])
        elif headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdigit():
            wait = max(int(headers["x-ratelimit-reset"]) - time.time(), 1)
        else:
            wait, self._unstated_wait = self._unstated_wait, min(2 * self._unstated_wait, LONGEST_UNSTATED_WAIT_SECONDS)
        self._limited_until[resource] = time.monotonic() + wait
        return RateLimited(wait)

    @property
    def _requester(self) -> Requester:
        if not hasattr(self._local, "requester"):
            self._local.requester = Github(
                base_url=self.api_url,
                timeout=TIMEOUT_SECONDS,
                user_agent="fixtrail",
                retry=None,
                seconds_between_requests=None,
                seconds_between_writes=None,
                api_version=API_VERSION,
            ).requester
        requester: Requester = self._local.requester
        return requester


def _message(reply: _Reply) -> str:
    """With the details that a 422 keeps under `errors`."""
    if not isinstance(reply.data, dict):
        return ""
    errors = reply.data.get("errors") if reply.status == 422 else None
    details = [each.get("message") or each.get("code") if isinstance(each, dict) else each for each in errors or ()]
    return ": ".join(str(part)[:200] for part in (reply.data.get("message"), *details[:3]) if part)


def _is_harmless(error: Mapping[str, Any]) -> bool:
    """A timeline may point at a project or an organisation that we may not see. The rest of the reply is good."""
    is_hidden = error.get("type") == "FORBIDDEN" and "timelineItems" in (error.get("path") or [])[:-1]
    return is_hidden or error.get("type") == "NOT_FOUND"


def _is_rate_limit(reply: _Reply) -> bool:
    if reply.status != 403:
        return reply.status == 429
    is_used_up = reply.headers.get("x-ratelimit-remaining") == "0"
    return is_used_up or "retry-after" in reply.headers or "rate limit" in _message(reply).lower()


def _failure(verb: str, url: str, reply: _Reply) -> GitHubError:
    message = f"GitHub answered {verb} {urlsplit(url).path} with {reply.status} {_message(reply)}".strip()
    if reply.status >= 500:
        return Unavailable(message, reply.status)
    return (NotFound if reply.status in (404, 410) else GitHubError)(message, reply.status)
