"""The objects of the GraphQL API, with the oddities that have been seen in the real one."""

import base64
import json
from datetime import datetime

from tests.support.fake_github import payloads
from tests.support.fake_github.clock import stamp

# Real pages of this many issues have come back with timeline items missing, and no error.
LOSSY_PAGE_SIZE = 50


class Problem(Exception):
    def __init__(self, kind: str, message: str):
        super().__init__(message)
        self.type = kind


def repository(github, caller, name: str) -> dict:
    it = github.find_repository(name)
    if it is None or not caller.can_see(it):
        raise Problem("NOT_FOUND", f"Could not resolve to a Repository with the name '{name}'.")

    def check(is_pull):
        if not caller.may("pull_requests" if is_pull else "issues", "read", it):
            raise Problem("FORBIDDEN", "Resource not accessible by integration")

    def one(_, number):
        if number not in it.issues or not (it.has_issues or it.issues[number].is_pull):
            raise Problem("NOT_FOUND", f"Could not resolve to an issue or pull request with the number of {number}.")
        check(it.issues[number].is_pull)
        return _thread(it.issues[number])

    def many(is_pull, arguments):
        check(is_pull)
        shown = it.issues.values() if is_pull or it.has_issues else ()
        return _threads([thread for thread in shown if thread.is_pull == is_pull], **arguments)

    return {
        "databaseId": it.id,
        "nameWithOwner": it.name,
        "defaultBranchRef": lambda _: (tip := it.tip()) and {"name": it.default_branch, "target": _commit(tip)},
        "hasIssuesEnabled": it.has_issues,
        "url": f"{github.url}/{it.name}",
        "issueOrPullRequest": one,
        "issues": lambda _, **arguments: many(False, arguments),
        "pullRequests": lambda _, **arguments: many(True, arguments),
    }


def _threads(threads, orderBy=None, filterBy=None, **paging) -> dict:
    if since := (filterBy or {}).get("since"):
        threads = [thread for thread in threads if thread.updated_at >= datetime.fromisoformat(since)]
    order = orderBy or {"field": "CREATED_AT", "direction": "ASC"}
    moment, sign = order["field"].lower(), -1 if order["direction"] == "DESC" else 1
    is_lossy = (paging.get("first") or 0) >= LOSSY_PAGE_SIZE

    def position(thread):
        return [sign * getattr(thread, moment).timestamp(), sign * thread.number]

    return _connection(threads, lambda thread: _thread(thread, is_lossy), position, **paging)


def _connection(items, render, position, first=None, after=None) -> dict:
    """A cursor holds a position in the order, so it stays good while items come and go."""

    def page():
        if first is None or not 1 <= first <= 100:
            raise Problem("EXCESSIVE_PAGINATION", "`first` must be between 1 and 100.")
        return remaining[:first]

    remaining = sorted(items, key=position) if first else []
    if after is not None:
        start = _read_cursor(after)
        remaining = [item for item in remaining if position(item) > start]

    def page_info(_):
        cursor = base64.b64encode(json.dumps(position(page()[-1])).encode()).decode() if page() else None
        return {"hasNextPage": len(remaining) > first, "endCursor": cursor}

    return {"totalCount": len(items), "nodes": lambda _: [render(item) for item in page()], "pageInfo": page_info}


def _read_cursor(cursor: str) -> list:
    try:
        return json.loads(base64.b64decode(cursor))
    except ValueError:
        raise Problem("INVALID_CURSOR_ARGUMENTS", f"`{cursor}` does not appear to be a valid cursor.") from None


def _by_time(item) -> list:
    return [item.created_at.timestamp(), item.id]


def _listed(names, render):
    return lambda _, first=None, after=None, **__: _connection(names, render, lambda n: [names.index(n)], first, after)


def _thread(it, is_lossy=False) -> dict:
    def timeline(_, itemTypes=None, **paging):
        events = [each for each in it.events if itemTypes is None or _item_type(each) in itemTypes]
        return _connection(events[:-1] if is_lossy else events, lambda event: _event(it, event), _by_time, **paging)

    merged = it.merged_at is not None
    return {
        "__typename": "PullRequest" if it.is_pull else "Issue",
        **{"number": it.number, "title": it.title, "body": it.body or "", "url": payloads.thread_page(it)},
        **{"author": _actor(it.author), "authorAssociation": it.association, "locked": it.locked},
        **{"createdAt": stamp(it.created_at), "updatedAt": stamp(it.updated_at), "closedAt": stamp(it.closed_at)},
        "repository": {"databaseId": it.repository.id, "nameWithOwner": it.repository.name},
        "state": "MERGED" if merged else it.state.upper(),
        "closed": it.state == "closed",
        "stateReason": it.state_reason and it.state_reason.upper(),
        "milestone": it.milestone and {"title": it.milestone},
        "issueType": it.issue_type and {"name": it.issue_type},
        "labels": _listed(it.labels, lambda name: {"name": name}),
        "assignees": _listed(it.assignees, _actor),
        "comments": lambda _, **paging: _connection(it.comments, _comment, _by_time, **paging),
        "timelineItems": timeline,
        "mergedAt": stamp(it.merged_at),
        "mergedBy": _actor(it.closed_by) if merged else None,
        "mergeCommit": _commit(it.merge_commit),
    }


def _comment(it) -> dict:
    return {
        **{"fullDatabaseId": str(it.id), "body": it.body, "author": _actor(it.author), "isMinimized": it.is_hidden},
        **{"authorAssociation": it.association, "createdAt": stamp(it.created_at), "updatedAt": stamp(it.updated_at)},
    }


def _item_type(event) -> str:
    return f"{event.kind.replace('-', '_').upper()}_EVENT"


def _event(thread, it) -> dict:
    def hidden(_):
        raise Problem("FORBIDDEN", it.other.repository.refusal)

    is_foreign = it.other is not None and it.other.repository is not thread.repository
    other = hidden if is_foreign and it.other.repository.private else it.other and _thread(it.other)
    node = {
        "__typename": _item_type(it).title().replace("_", ""),
        "actor": _actor(it.actor),
        "createdAt": stamp(it.created_at),
        "isCrossRepository": is_foreign,
    }
    match it.kind:
        case "labeled" | "unlabeled":
            node["label"] = {"name": it.name}
        case "assigned" | "unassigned":
            node["assignee"] = _actor(it.name)
        case "comment_deleted":
            node["deletedCommentAuthor"] = _actor(it.name)
        case "milestoned" | "demilestoned":
            node["milestoneTitle"] = it.name or ""
        case "closed":
            is_duplicate = it.name == "duplicate"
            node["stateReason"] = it.name and it.name.upper()
            node["duplicateOf"] = other if is_duplicate else None
            node["closer"] = None if is_duplicate else other or _commit(it.commit)
        case "cross-referenced":
            node["source"] = other
        case "connected":
            node |= {"source": _thread(thread), "subject": other}
        case "referenced":
            node["commit"] = _commit(it.commit)
        case "marked_as_duplicate" | "unmarked_as_duplicate":
            # The wrong way round, as seen on GitHub.
            node |= {"canonical": _thread(thread), "duplicate": other}
    return node


def _commit(sha: str | None) -> dict | None:
    return sha and {"__typename": "Commit", "oid": sha}


def _actor(login: str | None) -> dict | None:
    """Unlike REST, GraphQL leaves "[bot]" off a bot's login."""
    if not login:
        return None
    return {"__typename": "Bot" if login.endswith("[bot]") else "User", "login": login.removesuffix("[bot]")}
