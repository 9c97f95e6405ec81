"""The bot's writes to one repository, and the look-ups that prevent duplicates."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from urllib.parse import quote

from bot.github.client import GitHubClient
from bot.github.errors import NotFound
from index.threads.model import Comment, Thread
from index.threads.records import comment_from_json, thread_from_json


class RepositoryWriter:
    def __init__(self, client: GitHubClient, name: str, gap_seconds: float = 0) -> None:
        self.name = name
        self._gap_seconds = gap_seconds
        self._client = client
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

    def comments_on(self, number: int) -> Iterator[Comment]:
        return map(comment_from_json, self._client.pages(f"{self._issues}/{number}/comments"))

    def create_comment(self, number: int, body: str) -> int:
        return int(self._client.send("POST", f"{self._issues}/{number}/comments", {"body": body})["id"])

    def edit_comment(self, comment_id: int, body: str) -> None:
        self._client.send("PATCH", f"{self._issues}/comments/{comment_id}", {"body": body})

    def delete_comment(self, comment_id: int) -> None:
        with suppress(NotFound):
            self._client.send("DELETE", f"{self._issues}/comments/{comment_id}")

    def issues_by(self, login: str) -> Iterator[Thread]:
        return (
            thread_from_json(each, self.name) for each in self._client.pages(self._issues, creator=login, state="all")
        )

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

    def _current_name(self) -> str:
        return str(self._client.get(f"/repos/{self.name}")["full_name"]).lower()
