"""Turns GitHub's JSON into threads: REST and webhook objects, and the output of `gh ... --json`."""

import re
from dataclasses import dataclass, replace
from datetime import datetime

from index.threads.model import Comment, Event, Thread
from index.threads.shapes import CommentShape, EventShape, ThreadShape, as_object, validate

_THREAD_URL = re.compile(r"/([\w.-]+/[\w.-]+)/(?:issues|pulls?)/\d+")
_PULL_URL = re.compile(r"/pulls?/\d+/?$")
_ONLY_IN_PULLS = {"merged_at", "mergedAt", "mergeCommit", "mergedBy", "isDraft", "headRefName", "baseRefName", "head"}
# For each field of a thread, the fields of a record that can state it.
_STATED_BY = {
    **{name: {name} for name in ("body", "updated_at", "state_reason", "labels", "assignees", "milestone", "locked")},
    "issue_type": {"issue_type"},
    "author": {"user"},
    "state": {"state", "closed", "closed_at"},
    "closed_at": {"closed_at"},
    "kind": {"url"},
}


@dataclass(frozen=True, slots=True)
class ExportedThread:
    """An export holds only the fields that were asked for."""

    thread: Thread
    unstated: frozenset[str] = frozenset()
    repository: str | None = None
    """The OWNER/NAME in its URL, in lower case."""
    lacks_comments: bool = False

    def completed_by(self, known: Thread) -> Thread:
        """With what is known in place of what the export left out."""
        thread = replace(self.thread, **{name: getattr(known, name) for name in self.unstated})
        if thread.author.association == "NONE" and thread.author.login == known.author.login:
            thread = replace(thread, author=known.author)
        return replace(thread, closed_at=None) if thread.state == "open" else thread


def thread_from_json(record: object, repository: str) -> Thread:
    """`repository` is the OWNER/NAME that the thread belongs to: references from elsewhere are kept apart."""
    return exported_thread(record, repository).thread


def exported_thread(record: object, repository: str) -> ExportedThread:
    record = as_object(record)
    found = validate(ThreadShape, record)
    state = found.state
    is_pull = (
        found.pull_request is not None
        or state == "merged"
        or bool(_PULL_URL.search(found.url))
        or not _ONLY_IN_PULLS.isdisjoint(record)
    )
    is_closed = state in ("closed", "merged") if state else bool(found.closed or found.closed_at or found.merged_at)
    origin = _repository_of(found.url)
    own_names = {repository.lower(), origin or repository.lower()}
    # `gh` says MERGED whether or not `mergedAt` was asked for.
    merged_at = found.merged_at or (found.closed_at if state == "merged" else None)
    thread = Thread(
        number=found.number,
        kind="pull" if is_pull else "issue",
        title=found.title,
        body=found.body,
        author=found.actor(),
        created_at=found.created_at,
        updated_at=found.updated_at,
        state="closed" if is_closed else "open",
        state_reason=found.state_reason.lower() or None,
        closed_at=found.closed_at if is_closed else None,
        labels=tuple(found.labels),
        assignees=tuple(found.assignees),
        milestone=found.milestone or None,
        issue_type=found.issue_type or None,
        locked=bool(found.locked),
        merged_at=merged_at,
        # Until it merges, GitHub puts a test merge in this field.
        merge_commit=found.merge_commit or None if merged_at else None,
        comments=tuple(comment.comment() for comment in found.comments),
        events=tuple(_event(event, event.created_at, own_names) for event in found.event_data if event.created_at),
    )
    unstated = {name for name, sources in _STATED_BY.items() if sources.isdisjoint(found.model_fields_set)}
    return ExportedThread(
        thread.merged_with(thread),  # sorts the activity and drops repeats
        frozenset(unstated - {name for name, is_plain in (("kind", is_pull), ("state", is_closed)) if is_plain}),
        origin,
        lacks_comments=not is_pull and not found.comments and bool(record.get("comments")),
    )


def comment_from_json(record: object) -> Comment:
    return validate(CommentShape, as_object(record)).comment()


def _event(found: EventShape, created_at: datetime, own_names: set[str]) -> Event:
    source = _repository_of(found.source_url)
    is_foreign = source is not None and source not in own_names
    return Event(
        kind=found.event,
        actor=found.actor(),
        created_at=created_at,
        name=found.name or None,
        commit=found.commit_id or None,
        number=None if is_foreign else found.source_number,
        url=found.source_url if is_foreign else None,
    )


def _repository_of(url: str) -> str | None:
    found = _THREAD_URL.search(url)
    return found[1].lower() if found else None
