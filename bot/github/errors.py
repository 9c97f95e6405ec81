"""The ways in which a call to GitHub fails, sorted by what the caller should do next."""

from signatures.errors import FixtrailError


class GitHubError(FixtrailError):
    """GitHub refused, and would refuse again."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class NotFound(GitHubError):
    """Deleted, never there, or hidden from these credentials."""


class NoAccess(GitHubError):
    """The App got no token: its key is wrong, or it was suspended or uninstalled."""


class Unavailable(GitHubError):
    """A server error or a lost connection. Try again later; a write may have happened all the same."""


class TooHeavy(Unavailable):
    """A GraphQL query ran out of time or resources. Ask for less: the same query would fail again, and cost again."""


class RateLimited(GitHubError):
    """Nothing was done. Try again after `wait_seconds`."""

    def __init__(self, wait_seconds: float) -> None:
        super().__init__(f"GitHub's rate limit is used up; it allows more in {wait_seconds:.0f} s", 429)
        self.wait_seconds = wait_seconds


class OverBudget(RateLimited):
    """Nothing was done, because this run has made all the calls that it allows itself."""

    def __init__(self) -> None:
        super().__init__(0)
        self.args = ("this run has used its share of GitHub's rate limit",)
