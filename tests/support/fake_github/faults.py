"""Ways for the API to misbehave, and its hourly quotas."""

import random
import re
import time
from dataclasses import dataclass, field

from tests.support.fake_github.http import Refusal, Reply, Request

FOREVER = float("inf")


@dataclass
class Fault:
    method: str | None = None
    path: str = ""
    reply: Reply | None = None
    """None cuts the connection."""
    takes_effect: bool = False
    """The request is carried out, and only its reply is replaced."""
    times: float = 1
    after: int = 0


@dataclass
class Quota:
    limit: int = 5000
    used: int = 0
    reset: int = field(default_factory=lambda: int(time.time()) + 3600)

    @property
    def remaining(self) -> int:
        return max(self.limit - self.used, 0)

    def as_json(self) -> dict[str, int]:
        return {"limit": self.limit, "used": self.used, "remaining": self.remaining, "reset": self.reset}


class Faults:
    """`path` is a regular expression, searched for in the request's path.

    A fault lets `after` matching requests pass, then strikes `times` times (`FOREVER` until `clear()`).
    """

    def __init__(self):
        self._planned: list[Fault] = []
        self._written_to: set[str] = set()
        self._chance = 0.0
        self._random = random.Random()
        self._quotas: dict[str, Quota] = {}
        self.largest_page = FOREVER
        """A GraphQL query for more threads than this runs into the resource limit, and gets a part of them."""
        self.lag_after_opening = 0.0
        """The share of new issues whose first write is refused, as by a replica that has not heard of them."""

    def fail(self, method=None, path="", *, status=502, message="Server Error", headers=None, times=1, after=0):
        self._planned.append(Fault(method, path, Refusal(status, message, headers).reply, False, times, after))

    def lose_reply(self, method="POST", path="", *, status=502, times=1, after=0):
        """The write happens, but the client sees `status`, or a cut connection if that is None."""
        reply = Refusal(status, "Server Error").reply if status else None
        self._planned.append(Fault(method, path, reply, True, times, after))

    def disconnect(self, method=None, path="", *, times=1, after=0):
        self._planned.append(Fault(method, path, None, False, times, after))

    def redirect(self, method, path, *, to, status=307, times=1):
        """Renaming a repository and transferring an issue redirect without this."""
        self.fail(method, path, status=status, message="Moved Permanently", headers={"Location": to}, times=times)

    def secondary_limit(self, method=None, path="", *, retry_after=1, status=403, times=1, after=0):
        headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
        message = "You have exceeded a secondary rate limit."
        self.fail(method, path, status=status, message=message, headers=headers, times=times, after=after)

    def refuse_in_passing(self, method="POST", path="/comments$", *, times=1):
        cause = {"code": "unprocessable", "message": "Could not resolve to a node with the global id of 'I_kw'."}
        self._planned.append(Fault(method, path, Refusal(422, "Validation Failed", errors=[cause]).reply, False, times))

    def graphql_errors(self, *errors, headers=None, times=1):
        """GraphQL reports its failures with status 200."""
        self._planned.append(
            Fault("POST", "/graphql", Reply({"errors": list(errors)}, 200, headers or {}), False, times)
        )

    def primary_limit(self, resource="core", *, remaining=0, reset_in=3600):
        """Leave this much of the `core` or `graphql` quota, until it refills in `reset_in` real seconds."""
        self._quotas[resource] = Quota(used=Quota.limit - remaining, reset=int(time.time() + reset_in))

    def at_random(self, chance: float, *, seed: int = 0):
        """Fail this share of API calls with a 5xx or a cut connection. Half of the failing writes still happen."""
        self._chance = chance
        self._random.seed(seed)

    def clear(self):
        self._planned.clear()
        self._quotas.clear()
        self._chance = 0.0

    def quota(self, resource: str) -> Quota:
        if resource not in self._quotas or self._quotas[resource].reset <= time.time():
            self._quotas[resource] = Quota()
        return self._quotas[resource]

    def striking(self, request: Request) -> Fault | None:
        for fault in self._planned:
            if fault.times <= 0 or fault.method not in (None, request.method):
                continue
            if not re.search(fault.path, request.path):
                continue
            if fault.after:
                fault.after -= 1
                continue
            fault.times -= 1
            return fault
        if request.method == "POST" and request.path.endswith("/comments") and request.path not in self._written_to:
            self._written_to.add(request.path)
            if self._random.random() < self.lag_after_opening:
                self.refuse_in_passing(path=f"^{request.path}$")
                self.fail("POST", f"^{request.path}$", status=404, message="Not Found")
                return self.striking(request)
        if ".git/" in request.path or self._random.random() >= self._chance:
            return None
        status = self._random.choice([500, 502, 503, None])
        reply = Refusal(status, "Server Error").reply if status else None
        return Fault(reply=reply, takes_effect=self._random.random() < 0.5)
