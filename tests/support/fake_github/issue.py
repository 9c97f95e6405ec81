"""An issue or pull request, and all that people and bots do to one. `by=None` is a deleted account."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from datetime import datetime

from tests.support.fake_github import payloads
from tests.support.fake_github.changes import change

_REFERENCE = re.compile(r"(?<![\w/&])#(\d+)\b")
_CLOSING = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)\b", re.IGNORECASE)
_CODE = re.compile(r"(`+).*?\1", re.DOTALL)


@dataclass
class FakeEvent:
    id: int
    kind: str
    actor: str | None
    created_at: datetime
    name: str | None = None
    """The label, assignee, milestone, or reason for closing."""
    commit: str | None = None
    other: "FakeIssue | None" = field(default=None, repr=False)
    """The thread that refers here, closed this one, or is the original."""


@dataclass
class FakeReaction:
    id: int
    content: str
    author: str
    created_at: datetime


@dataclass(eq=False)
class FakeComment:
    issue: "FakeIssue" = field(repr=False)
    id: int
    author: str | None
    body: str
    created_at: datetime
    updated_at: datetime
    association: str = "NONE"
    reactions: list[FakeReaction] = field(default_factory=list)
    is_hidden: bool = False

    @property
    def github(self):
        return self.issue.github

    @change
    def hide(self):
        """As spam or outdated. No webhook tells of it, and only GraphQL shows it."""
        self.is_hidden = True

    @change
    def edit(self, body: str, by: str | None = None):
        before, self.body = self.body, body
        self.updated_at = self.github.clock.now()
        self._announce("edited", by or self.author, changes={"body": {"from": before}})

    @change
    def delete(self, by: str = "maintainer"):
        self.issue.comments.remove(self)
        if by != self.author:
            self.issue._record("comment_deleted", by, name=self.author)
        self._announce("deleted", by)

    def _announce(self, action, by, **details):
        self.issue.announce_comment(self, action, by, **details)


@dataclass(eq=False)
class FakeIssue:
    repository: object = field(repr=False)
    id: int
    number: int
    title: str
    body: str | None
    author: str | None
    created_at: datetime
    updated_at: datetime
    association: str = "NONE"
    is_pull: bool = False
    state: str = "open"
    state_reason: str | None = None
    closed_at: datetime | None = None
    closed_by: str | None = None
    merged_at: datetime | None = None
    merge_commit: str | None = None
    locked: bool = False
    milestone: str | None = None
    issue_type: str | None = None
    labels: list[str] = field(default_factory=list)
    assignees: list[str] = field(default_factory=list)
    comments: list[FakeComment] = field(default_factory=list)
    events: list[FakeEvent] = field(default_factory=list)
    reactions: list[FakeReaction] = field(default_factory=list)

    @property
    def github(self):
        return self.repository.github

    def comments_by(self, login: str) -> list[FakeComment]:
        return [comment for comment in self.comments if comment.author == login]

    def has_label(self, name: str) -> bool:
        return name.lower() in (label.lower() for label in self.labels)

    @change
    def comment(self, body: str, by: str | None = "reporter") -> FakeComment:
        now = self.github.clock.now()
        comment = FakeComment(self, self.github.next_id(), by, body, now, now, self.repository.association_of(by))
        self.comments.append(comment)
        self.refer_to_others(body, by)
        self.announce_comment(comment, "created", by)
        return comment

    @change
    def edit(self, *, title: str | None = None, body: str | None = None, by: str | None = None):
        changes = {}
        for name, text in (("title", title), ("body", body)):
            if text is not None:
                changes[name] = {"from": getattr(self, name) or ""}
                setattr(self, name, text)
        self.refer_to_others(body, by or self.author)
        self.announce("edited", by or self.author, changes=changes)

    @change
    def close(self, by="maintainer", *, reason="completed", commit=None, closer=None, duplicate_of=None):
        """`closer` is the pull request whose merge closes it."""
        if self.state == "closed":
            return
        self.state, self.closed_at, self.closed_by = "closed", self.github.clock.now(), by
        self.state_reason = None if self.is_pull else "duplicate" if duplicate_of else reason
        self._record("closed", by, name=self.state_reason, commit=commit, other=closer or duplicate_of)
        self.announce("closed", by)

    @change
    def reopen(self, by="maintainer"):
        if self.state == "open":
            return
        self.state, self.closed_at, self.closed_by = "open", None, None
        self.state_reason = None if self.is_pull else "reopened"
        self._record("reopened", by)
        self.announce("reopened", by)

    @change
    def merge(self, commit: str | None = None, by="maintainer"):
        """Also closes the issues that the description says it fixes."""
        self.merged_at = self.github.clock.now()
        self.merge_commit = commit or hashlib.sha1(str(self.id).encode()).hexdigest()
        self._record("merged", by, commit=self.merge_commit)
        self.close(by)
        for number in _CLOSING.findall(self.body or ""):
            if fixed := self.repository.issues.get(int(number)):
                fixed.close(by, closer=self)

    @change
    def label(self, *names: str, by="maintainer"):
        for name in names:
            if not self.has_label(name):
                name = self.repository.create_label(name)
                self.labels.append(name)
                self._record("labeled", by, name=name)
                self.announce("labeled", by, label=payloads.label(self.repository, name))

    @change
    def unlabel(self, name: str, by="maintainer"):
        name = self.repository.labels[name.lower()]
        self.labels.remove(name)
        self._record("unlabeled", by, name=name)
        self.announce("unlabeled", by, label=payloads.label(self.repository, name))

    @change
    def assign(self, login: str, by="maintainer"):
        self.assignees.append(login)
        self._record("assigned", by, name=login)
        self.announce("assigned", by, assignee=payloads.account(self.github, login))

    @change
    def set_milestone(self, title: str, by="maintainer"):
        self.milestone = title
        self._record("milestoned", by, name=title)
        self.announce("milestoned", by, milestone=payloads.milestone(self))

    @change
    def lock(self, by="maintainer"):
        self.locked = True
        self._record("locked", by)
        self.announce("locked", by)

    @change
    def mark_duplicate(self, original: "FakeIssue", by="maintainer"):
        self._record("marked_as_duplicate", by, other=original)
        self.updated_at = self.github.clock.now()

    @change
    def link_pull(self, pull: "FakeIssue", by="maintainer"):
        """As in the sidebar's "Development" section."""
        self._record("connected", by, other=pull)
        self.updated_at = self.github.clock.now()

    @change
    def delete(self, by="maintainer"):
        self.announce("deleted", by)
        self.repository.gone[self.number] = None
        del self.repository.issues[self.number]

    @change
    def transfer(self, to, by="maintainer") -> "FakeIssue":
        moved = replace(self, repository=to, id=self.github.next_id(), number=to.next_number(), events=[*self.events])
        moved.comments = [replace(comment, issue=moved, id=self.github.next_id()) for comment in self.comments]
        moved.labels = [to.create_label(name) for name in self.labels]
        to.issues[moved.number] = moved
        changes = {"new_issue": payloads.issue(moved), "new_repository": payloads.repository(to)}
        self.announce("transferred", by, changes=changes)
        changes = {"old_issue": payloads.issue(self), "old_repository": payloads.repository(self.repository)}
        moved.announce("opened", by, changes=changes)
        self.repository.gone[self.number] = moved
        del self.repository.issues[self.number]
        return moved

    def refer_to_others(self, text: str | None, by: str | None):
        """A reference leaves a backlink on its target, but moves no `updated_at` and sends no webhook."""
        for number in _REFERENCE.findall(_CODE.sub("", text or "")):
            target = self.repository.issues.get(int(number))
            if target not in (None, self) and not any(event.other is self for event in target.events):
                now = self.github.clock.now()
                target.events.append(FakeEvent(self.github.next_id(), "cross-referenced", by, now, other=self))

    def announce(self, action: str, by: str | None, **details):
        self.updated_at = self.github.clock.now()
        if self.is_pull:
            details |= {"number": self.number, "pull_request": payloads.pull_request(self)}
        else:
            details["issue"] = payloads.issue(self)
        self.github.webhooks.about(self.repository, "pull_request" if self.is_pull else "issues", action, by, **details)

    def announce_comment(self, comment: FakeComment, action: str, by: str | None, **details):
        self.updated_at = self.github.clock.now()
        details |= {"issue": payloads.issue(self), "comment": payloads.comment(comment)}
        self.github.webhooks.about(self.repository, "issue_comment", action, by, **details)

    def _record(self, kind: str, by: str | None, **details):
        self.events.append(FakeEvent(self.github.next_id(), kind, by, self.github.clock.now(), **details))
