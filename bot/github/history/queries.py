"""The GraphQL queries. Each is about one repository, given as `$owner` and `$name`."""

import re

from index.threads.model import ThreadKind

_FRAGMENTS = {
    "Who": "fragment Who on Actor { __typename login }",
    "Paging": "fragment Paging on PageInfo { hasNextPage endCursor }",
    "Link": """fragment Link on ReferencedSubject {
        ... on Issue { number url repository { databaseId } }
        ... on PullRequest { number url repository { databaseId } }
    }""",
    "Comments": """fragment Comments on IssueCommentConnection {
        pageInfo { ...Paging }
        nodes { fullDatabaseId body createdAt updatedAt isMinimized authorAssociation author { ...Who } }
    }""",
    "Timeline": """fragment Timeline on IssueTimelineItemsConnection {
        pageInfo { ...Paging }
        nodes {
            __typename
            ... on ClosedEvent {
                createdAt actor { ...Who } stateReason
                closer { ...Link ... on Commit { oid } }
                duplicateOf { ...Link }
            }
            ... on ReopenedEvent { createdAt actor { ...Who } }
            ... on LabeledEvent { createdAt actor { ...Who } label { name } }
            ... on UnlabeledEvent { createdAt actor { ...Who } label { name } }
            ... on AssignedEvent { createdAt actor { ...Who } assignee { ...Who } }
            ... on UnassignedEvent { createdAt actor { ...Who } assignee { ...Who } }
            ... on CommentDeletedEvent { createdAt actor { ...Who } deletedCommentAuthor { ...Who } }
            ... on MilestonedEvent { createdAt actor { ...Who } }
            ... on ReferencedEvent { createdAt actor { ...Who } isCrossRepository commit { oid } }
            ... on CrossReferencedEvent { createdAt actor { ...Who } source { ...Link } }
            ... on ConnectedEvent { createdAt actor { ...Who } source { ...Link } subject { ...Link } }
            ... on DisconnectedEvent { createdAt actor { ...Who } source { ...Link } subject { ...Link } }
            ... on MarkedAsDuplicateEvent { createdAt actor { ...Who } canonical { ...Link } duplicate { ...Link } }
            ... on UnmarkedAsDuplicateEvent { createdAt actor { ...Who } canonical { ...Link } duplicate { ...Link } }
        }
    }""",
}
_EVENT_TYPES = """[
    CLOSED_EVENT, REOPENED_EVENT, LABELED_EVENT, UNLABELED_EVENT, ASSIGNED_EVENT, UNASSIGNED_EVENT, MILESTONED_EVENT,
    REFERENCED_EVENT, CROSS_REFERENCED_EVENT, CONNECTED_EVENT, DISCONNECTED_EVENT, MARKED_AS_DUPLICATE_EVENT,
    UNMARKED_AS_DUPLICATE_EVENT, COMMENT_DELETED_EVENT
]"""
# GitHub allows a thread 100 labels and 10 assignees, so neither needs a second page.
_THREAD = """
    __typename number title body createdAt updatedAt closed closedAt locked authorAssociation author { ...Who }
    milestone { title }
    labels(first: 100) { nodes { name } }
    assignees(first: 10) { nodes { login } }
    comments(first: 100) { ...Comments }
"""
_ISSUE = f"""{_THREAD} stateReason issueType {{ name }}
    timelineItems(first: 100, itemTypes: {_EVENT_TYPES}) {{ ...Timeline }}"""
_PULL = f"{_THREAD} mergedAt mergedBy {{ ...Who }} mergeCommit {{ oid }}"

NEWER_FIELDS = {"duplicateOf": "duplicateOf { ...Link }", "issueType": "issueType { name }"}
"""Older Enterprise Servers refuse a query that asks for one of these."""


def _query(variables: str, selection: str) -> str:
    text = f"""query ($owner: String!, $name: String!, {variables}) {{
        rateLimit {{ cost limit remaining resetAt }}
        repository(owner: $owner, name: $name) {{ databaseId {selection} }}
    }}"""
    return "\n".join([text, *(_FRAGMENTS[name] for name in sorted(_fragments_in(text)))])


def _fragments_in(text: str) -> set[str]:
    """Return the fragments that `text` uses, directly or not. GraphQL rejects a query with an unused one."""
    used = set(re.findall(r"\.\.\.(\w+)", text))
    return used.union(*(_fragments_in(_FRAGMENTS[name]) for name in used))


def _list(connection: str, fields: str) -> str:
    return _query(
        "$size: Int!, $after: String, $order: IssueOrderField!",
        f"""threads: {connection}(first: $size, after: $after, orderBy: {{field: $order, direction: DESC}}) {{
            pageInfo {{ ...Paging }}
            nodes {{ {fields} }}
        }}""",
    )


def _one(variables: str, *, issue: str, pull: str = "number") -> str:
    selection = f"... on Issue {{ {issue} }} ... on PullRequest {{ {pull} }}"
    return _query(f"$number: Int!, {variables}", f"thread: issueOrPullRequest(number: $number) {{ {selection} }}")


_LAST_UPDATED = "(first: 1, orderBy: {field: UPDATED_AT, direction: DESC}) { totalCount nodes { updatedAt } }"
_NEXT_COMMENTS = "comments(first: 100, after: $after) { ...Comments }"
_NEXT_EVENTS = f"timelineItems(first: 100, after: $after, itemTypes: {_EVENT_TYPES}) {{ ...Timeline }}"

VIEWER = "query { viewer { login } }"
TIP = _query("", "defaultBranchRef { name target { oid } }")
OVERVIEW = _query("", f"hasIssuesEnabled issues{_LAST_UPDATED} pullRequests{_LAST_UPDATED}")
THREADS: dict[ThreadKind, str] = {"issue": _list("issues", _ISSUE), "pull": _list("pullRequests", _PULL)}
ISSUE_NUMBERS = _list("issues", "number")
THREAD = _one("", issue=_ISSUE, pull=_PULL)
NEXT_PAGE = {
    "comments": _one("$after: String", issue=_NEXT_COMMENTS, pull=_NEXT_COMMENTS),
    "timelineItems": _one("$after: String", issue=_NEXT_EVENTS),
}
