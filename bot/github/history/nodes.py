"""Turns GraphQL's nodes into the same threads that REST and webhooks give."""

import re
from dataclasses import replace
from datetime import datetime
from typing import Any

from index.threads.model import Actor, Event, Thread
from index.threads.records import thread_from_json

Node = dict[str, Any]

_LINKS = ("duplicateOf", "closer", "canonical", "duplicate", "subject", "source")


def items_of(connection: Node | None) -> list[Node]:
    """Return a connection's nodes, without the nulls that stand for nodes we may not see."""
    return [node for node in (connection or {}).get("nodes") or [] if node]


def thread_from_node(node: Node, repository: str, repository_id: int) -> Thread:
    record = node | {
        "state": "closed" if node["closed"] else "open",
        "author": _account(node["author"]),
        "labels": items_of(node["labels"]),
        "assignees": items_of(node["assignees"]),
        "comments": [_comment_record(comment) for comment in items_of(node["comments"])],
    }
    thread = thread_from_json(record, repository)
    events = [_event(item, thread.number, repository_id) for item in items_of(node.get("timelineItems"))]
    if thread.merged_at and node["mergedBy"]:
        events.append(Event("merged", _actor(node["mergedBy"]), thread.merged_at, commit=thread.merge_commit))
    return thread.merged_with(replace(thread, events=tuple(filter(None, events))))


def _comment_record(node: Node) -> Node:
    comment_id = node["fullDatabaseId"]
    return node | {"id": comment_id and int(comment_id), "author": _account(node["author"])}


def _event(node: Node, number: int, repository_id: int) -> Event | None:
    kind = _rest_name(node["__typename"])
    if kind == "referenced" and node["isCrossRepository"]:
        return None  # A commit in a fork is not this repository's code.
    commit = node.get("commit") or node.get("closer") or {}
    event = Event(
        kind, _actor(node["actor"]), datetime.fromisoformat(node["createdAt"]), _name(node), commit.get("oid")
    )
    # GitHub has been seen to swap the two ends of a link, so take whichever is not this thread.
    for other in (node[field] for field in _LINKS if "number" in (node.get(field) or {})):
        if other["repository"]["databaseId"] != repository_id:
            return replace(event, url=other["url"])
        if other["number"] != number:
            return replace(event, number=other["number"])
    return event


def _rest_name(typename: str) -> str:
    words = re.findall(r"[A-Z][a-z]+", typename.removesuffix("Event"))
    return "_".join(words).lower().replace("cross_", "cross-")


def _name(node: Node) -> str | None:
    if node.get("label"):
        return str(node["label"]["name"])
    if node.get("duplicateOf"):
        return "duplicate"
    person = _actor(node.get("assignee") or node.get("deletedCommentAuthor"))
    return person.login or (node.get("stateReason") or "").lower() or None


def _actor(node: Node | None) -> Actor:
    if not node or node.get("login", "ghost") == "ghost":
        return Actor()
    # REST writes a bot's login with this suffix, and GraphQL without.
    is_bot = node["__typename"] == "Bot"
    return Actor(f"{node['login'].removesuffix('[bot]')}[bot]" if is_bot else node["login"], is_bot)


def _account(node: Node | None) -> Node:
    actor = _actor(node)
    return {"login": actor.login, "is_bot": actor.is_bot}
