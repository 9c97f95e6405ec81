"""Sends the outbox's pending actions to GitHub: in order, under the hourly cap, and without duplicates."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from bot.github.errors import GitHubError, NoAccess, NotFound, RateLimited, Unavailable
from bot.github.writes import RepositoryWriter
from bot.jobs.job import Later, current_job
from bot.outbox.actions import (
    Action,
    AddLabel,
    DeleteComment,
    OpenIssue,
    PostComment,
    React,
    RemoveLabel,
    Reopen,
    deletion_of_copy,
    marker_of,
)
from bot.outbox.audit_log import summarise
from bot.outbox.outbox import Entry, Outbox
from bot.outbox.stamp import OwnPosts, Post, Stamp

CAP_WINDOW = timedelta(hours=1)
TRIES_OF_A_REFUSAL = 5
_PASSING = ("could not resolve", "abuse", "too quickly", "spam")
logger = logging.getLogger(__name__)


def bare_stamp(action: Action) -> Stamp:
    return Stamp(number=action.number, purpose=action.purpose, subject=action.subject)


@dataclass(frozen=True, slots=True)
class Sender:
    outbox: Outbox
    writer: RepositoryWriter
    own_posts: OwnPosts
    writes_per_hour: int
    doubt: timedelta
    """How long a write that timed out may still reach GitHub."""
    stamp_for: Callable[[Action], Stamp] = bare_stamp
    why_not_comment: Callable[[], str | None] = lambda: None
    """Asked before each new comment. It may record a label that has to go first."""

    def send(self, number: int) -> None:
        """Perform the issue's pending actions. Raises `Later` where they must wait."""
        while pending := self.outbox.entries(number, state="pending"):
            entry = next((each for each in pending if isinstance(each.action, DeleteComment)), pending[0])
            if isinstance(entry.action, PostComment) and entry.github_id is None:
                if why := self.why_not_comment():
                    self.outbox.withdraw(entry, why)
                    continue
                waiting = self.outbox.entries(number, state="pending")
                entry = next((each for each in waiting if isinstance(each.action, AddLabel)), entry)
            summary = summarise(entry.action, is_edit=entry.github_id is not None)
            if self.outbox.shadow:
                self.outbox.settle(entry, "shadow", summary)
                continue
            # Wait for the turn first, so that the claim does not expire meanwhile.
            with self.writer.turn():
                if not isinstance(entry.action, DeleteComment):
                    self.check_cap()
                if not self.outbox.claim(entry, self.doubt):
                    raise Later(self.doubt.total_seconds() / 2, "an earlier try may still reach GitHub")
                self._send_claimed(entry, summary)

    def check_cap(self) -> None:
        """Raise `Later` if the hour's writes are used up."""
        now = datetime.now(UTC)
        recent = self.outbox.audit_log.lines(outcome="done", since=now - CAP_WINDOW, limit=self.writes_per_hour)
        if len(recent) == self.writes_per_hour:
            wait = recent[-1].created_at + CAP_WINDOW - now
            raise Later(wait.total_seconds(), f"the cap of {self.writes_per_hour} writes an hour is reached")

    def _send_claimed(self, entry: Entry, summary: str) -> None:
        try:
            github_id = self._perform(entry)
        except Unavailable:
            raise  # The claim stays until the doubt is over.
        except GitHubError as error:
            if not _is_final(error):
                self.outbox.release(entry)
                raise
            is_deleted = isinstance(error, NotFound) and entry.github_id is not None
            self.outbox.settle(entry, "deleted" if is_deleted else "refused", f"could not {summary}: {error}")
        else:
            self.outbox.settle(entry, "done", summary, github_id)
            logger.info("%s#%d: %s (%s)", self.writer.name, entry.action.number, summary, entry.action.reason)

    def _perform(self, entry: Entry) -> int | None:
        action = entry.action
        if isinstance(action, OpenIssue):
            return self._open_issue(action, entry.github_id)
        is_pull = self.writer.check_still_here(action.number)
        try:
            return self._write(entry)
        except GitHubError as error:
            if is_pull and error.status == 403:
                raise GitHubError(f"{error}; writing on a pull request may need that permission", 422) from None
            raise

    def _write(self, entry: Entry) -> int | None:
        match action := entry.action:
            case PostComment():
                return self._post_comment(action, entry)
            # GitHub itself ignores a repeat of any of these.
            case DeleteComment():
                self.writer.delete_comment(action.comment_id)
            case AddLabel():
                self.writer.add_label(action.number, action.label)
            case RemoveLabel():
                self.writer.remove_label(action.number, action.label)
            case Reopen():
                self.writer.reopen(action.number)
            case React():
                self.writer.react(action.comment_id, action.content)
        return None

    def _post_comment(self, action: PostComment, entry: Entry) -> int:
        # Always looking first also covers a restored backup, a reinstalled App and another way of running fixtrail.
        found_id, post = next(self._copies_of(action), (None, None))
        if found_id and post and post.says(action.body):
            return found_id
        stamp = self.stamp_for(action).model_copy(update={"planned_at": entry.planned_at})
        body, comment_id = stamp.around(action.body), found_id or entry.github_id
        if comment_id is None:
            return self._earliest_copy(action, self.writer.create_comment(action.number, body))
        try:
            self.writer.edit_comment(comment_id, body)
        except NotFound:
            if found_id is None:
                raise NotFound("the comment was deleted", 410) from None
            raise
        return comment_id

    def _earliest_copy(self, action: PostComment, created: int) -> int:
        """Return the comment that stays, should another writer have posted at the same time."""
        with suppress(GitHubError):
            first, _ = next(self._copies_of(action), (created, None))
            if first != created:
                self.outbox.record(deletion_of_copy(action.number, created))
            return first
        return created

    def _copies_of(self, action: PostComment) -> Iterator[tuple[int, Post]]:
        for comment in self.writer.comments_on(action.number):
            post = self.own_posts.read(comment.author, comment.body, action.number)
            if post and post.marker == marker_of(action.purpose, action.subject):
                yield comment.id, post

    def _open_issue(self, action: OpenIssue, number: int | None) -> int:
        body, marker = self.stamp_for(action).around(action.body), marker_of(action.purpose, action.subject)
        for issue in () if number else self.writer.issues_by(self.own_posts.login):
            if (post := self.own_posts.read(issue.author, issue.body, 0)) and post.marker == marker:
                number = issue.number
                break
        if number is None:
            return self.writer.create_issue(action.title, body)
        self.writer.edit_issue(number, action.title, body)
        return number


def _is_final(error: GitHubError) -> bool:
    """Whether the write can never succeed, so that retrying is pointless."""
    if isinstance(error, NoAccess | RateLimited):
        return False
    said, job = str(error).lower(), current_job.get()
    # GitHub's own replicas can lag behind a new issue or comment, and it throttles with a 422 too.
    may_pass = error.status == 404 or (error.status == 422 and any(words in said for words in _PASSING))
    if may_pass and job is not None and job.attempts < TRIES_OF_A_REFUSAL:
        return False
    is_read_only = error.status == 403 and any(word in said for word in ("locked", "archived"))
    return isinstance(error, NotFound) or error.status == 422 or is_read_only
