"""The bot's writes to one repository, and the look-ups that prevent duplicates."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from typing import Any
from urllib.parse import quote

from bot.github.client import GitHubClient
from bot.github.errors import NotFound


class RepositoryWriter:
    def __init__(self, client: GitHubClient, login: Callable[[], str], name: str, gap_seconds: float = 0) -> None:
        """`login` gives the account that the client writes as."""
        self.name = name
        self._gap_seconds = gap_seconds
        self._client, self._login = client, login
        self._issues = f"/repos/{name}/issues"

    def turn(self) -> AbstractContextManager[None]:
        """Wait for a turn to write. An installation's repositories share one queue, as they share GitHub's limits."""
        return self._client.turn_to_write(self._gap_seconds)

    def check_still_here(self, number: int) -> bool:
        """Say whether it is a pull request. Raise `NotFound` after a transfer, as GitHub would redirect a write."""
        issue = self._client.get(f"{self._issues}/{number}")
        home = issue.get("repository_url", "").partition("/repos/")[2].lower()
        # A transferred issue can get the same number, and a renamed repository keeps its issues.
        has_moved = home not in ("", self.name.lower()) and home != self._current_name()
        if issue["number"] != number or has_moved:
            raise NotFound(f"issue {number} was transferred", 301)
        return "pull_request" in issue

    def find_comment(self, number: int, marker: str) -> int | None:
        return next(self._comments_with(number, marker), None)

    def create_comment(self, number: int, body: str) -> int:
        return int(self._client.send("POST", f"{self._issues}/{number}/comments", {"body": body})["id"])

    def edit_comment(self, comment_id: int, body: str) -> None:
        self._client.send("PATCH", f"{self._issues}/comments/{comment_id}", {"body": body})

    def find_issue(self, marker: str) -> int | None:
        issues = self._client.pages(self._issues, creator=self._login(), state="all")
        return next((issue["number"] for issue in issues if self._is_ours(issue, marker)), None)

    def create_issue(self, title: str, body: str) -> int:
        return int(self._client.send("POST", self._issues, {"title": title, "body": body})["number"])

    def edit_issue(self, number: int, title: str, body: str) -> None:
        self._client.send("PATCH", f"{self._issues}/{number}", {"title": title, "body": body})

    def reopen(self, number: int) -> None:
        self._client.send("PATCH", f"{self._issues}/{number}", {"state": "open"})

    def add_label(self, number: int, label: str) -> None:
        self._client.send("POST", f"{self._issues}/{number}/labels", {"labels": [label]})

    def remove_label(self, number: int, label: str) -> None:
        with suppress(NotFound):
            self._client.send("DELETE", f"{self._issues}/{number}/labels/{quote(label, safe='')}")

    def react(self, comment_id: int, content: str) -> None:
        self._client.send("POST", f"{self._issues}/comments/{comment_id}/reactions", {"content": content})

    def _comments_with(self, number: int, marker: str) -> Iterator[int]:
        comments = self._client.pages(f"{self._issues}/{number}/comments")
        return (comment["id"] for comment in comments if self._is_ours(comment, marker))

    def _is_ours(self, posted: dict[str, Any], marker: str) -> bool:
        """Whether the bot posted this with that marker. Anyone can paste a marker, so the author is checked too."""
        is_marked = (posted.get("body") or "").rstrip().endswith(marker)
        return is_marked and (posted.get("user") or {}).get("login") == self._login()

    def _current_name(self) -> str:
        return str(self._client.get(f"/repos/{self.name}")["full_name"]).lower()
