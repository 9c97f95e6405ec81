"""Reads whole threads, a page at a time, however long their comments and timelines are."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from bot.github.client import GitHubClient
from bot.github.errors import GitHubError, NotFound, TooHeavy
from bot.github.history import queries
from bot.github.history.nodes import Node, items_of, thread_from_node
from bot.github.reads import is_public
from index.store.repositories import Repository
from index.threads.model import Thread, ThreadKind

# Pages of 50 issues or more silently lose timeline items. Pull requests are read without a timeline.
PAGE_SIZES: dict[ThreadKind, int] = {"issue": 25, "pull": 50}
_REGROWTH = 1.05
"""Each page that loads lets the next be this much larger, so a heavy stretch does not slow all the rest."""
Order = Literal["CREATED_AT", "UPDATED_AT"]


class StaleCursor(GitHubError):
    """GitHub no longer understands a cursor that it gave out."""


@dataclass(frozen=True, slots=True)
class Identity:
    github_id: int
    name: str
    is_public: bool


@dataclass(frozen=True, slots=True)
class Overview:
    issues: int
    pulls: int
    has_issues: bool
    """With the tracker switched off, GitHub hides its issues but keeps them."""
    last_update: datetime | None


@dataclass(frozen=True, slots=True)
class Page:
    threads: list[Thread]
    cursor: str | None
    """Where the next page starts; None after the last."""


@dataclass(frozen=True, slots=True)
class Quota:
    limit: int
    remaining: int
    resets_at: datetime


def identify(client: GitHubClient, name: str) -> Identity:
    """Look up a repository's id and current name, by any name that it has had."""
    try:
        found = client.get(f"/repos/{name}")
    except NotFound:
        raise _unreadable(name) from None
    return Identity(found["id"], found["full_name"], is_public(client, found))


class HistoryReader:
    def __init__(self, client: GitHubClient, repository: Repository) -> None:
        self.quota: Quota | None = None
        """As of the last reply. An Enterprise Server may have none."""
        self._client = client
        self._name = repository.name
        self._github_id = repository.github_id
        self._unknown_fields: set[str] = set()

    def overview(self) -> Overview:
        found = self._ask(queries.OVERVIEW)
        issues, pulls = found["issues"], found["pullRequests"]
        updates = [datetime.fromisoformat(node["updatedAt"]) for node in (*items_of(issues), *items_of(pulls))]
        return Overview(
            issues["totalCount"], pulls["totalCount"], found["hasIssuesEnabled"], max(updates, default=None)
        )

    def default_branch(self) -> tuple[str, str] | None:
        """Return its name and its newest commit, or None for an empty repository."""
        branch = self._ask(queries.TIP)["defaultBranchRef"]
        return (branch["name"], branch["target"]["oid"]) if branch else None

    def page(self, kind: ThreadKind, order: Order, cursor: str | None, size: int | None = None) -> Page:
        """Read one page of threads, newest first."""
        sizes, key = self._client.page_sizes, (self._name, kind)
        bearable = sizes.get(key, PAGE_SIZES[kind])
        size = min(size or PAGE_SIZES[kind], int(bearable))
        try:
            found = self._ask(queries.THREADS[kind], can_shrink=size > 1, size=size, after=cursor, order=order)
        except TooHeavy:
            # GitHub gives up on a query after ten seconds, and a few long threads can take that.
            if size == 1:
                raise
            sizes[key] = max(size // 5, 1)
            return self.page(kind, order, cursor, size)
        sizes[key] = min(bearable * _REGROWTH, PAGE_SIZES[kind])
        threads = [self._whole(node, found["databaseId"]) for node in items_of(found["threads"])]
        return Page([thread for thread in threads if thread], _next_cursor(found["threads"]))

    def thread(self, number: int) -> Thread | None:
        """Read one thread. Return None if it was deleted or transferred."""
        found = self._ask(queries.THREAD, number=number)
        return self._whole(found["thread"], found["databaseId"]) if found["thread"] else None

    def issue_numbers(self) -> set[int]:
        numbers: set[int] = set()
        cursor = None
        while True:
            listed = self._ask(queries.ISSUE_NUMBERS, size=100, after=cursor, order="CREATED_AT")["threads"]
            numbers.update(node["number"] for node in items_of(listed))
            if (cursor := _next_cursor(listed)) is None:
                return numbers

    def _whole(self, node: Node, repository_id: int) -> Thread | None:
        for field, query in queries.NEXT_PAGE.items():
            connection = node.get(field)
            while connection and (cursor := _next_cursor(connection)):
                more = self._ask(query, number=node["number"], after=cursor)["thread"]
                if more is None:
                    return None
                connection = more[field]
                node[field]["nodes"] += items_of(connection)
        return thread_from_node(node, self._name, repository_id)

    def _ask(self, query: str, *, can_shrink: bool = False, **variables: object) -> Node:
        owner, _, name = self._name.partition("/")
        data = self._data(query, {"owner": owner, "name": name, **variables}, can_shrink)
        if limit := data.get("rateLimit"):
            self.quota = Quota(limit["limit"], limit["remaining"], datetime.fromisoformat(limit["resetAt"]))
        repository: Node | None = data["repository"]
        if repository is None:
            raise _unreadable(self._name)
        if self._github_id not in (None, repository["databaseId"]):
            raise NotFound(f"{self._name} is now the name of another repository than the one that is stored", 404)
        return repository

    def _data(self, query: str, variables: dict[str, object], can_shrink: bool) -> Node:
        for field in self._unknown_fields:
            query = query.replace(queries.NEWER_FIELDS[field], "")
        try:
            return self._client.graphql(query, can_shrink=can_shrink, **variables)
        except GitHubError as error:
            if refused := {field for field in queries.NEWER_FIELDS if field in str(error)} - self._unknown_fields:
                self._unknown_fields |= refused
                return self._data(query, variables, can_shrink)
            if "valid cursor" in str(error):
                raise StaleCursor(str(error)) from None
            raise


def _unreadable(name: str) -> NotFound:
    return NotFound(f"GitHub has no repository {name} that these credentials can read", 404)


def _next_cursor(connection: Node) -> str | None:
    paging = connection["pageInfo"]
    return paging["endCursor"] if paging["hasNextPage"] else None
