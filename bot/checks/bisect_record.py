"""The state of a bisection, as a hidden line in its comment. It is stored on GitHub, so fields keep their meaning."""

import base64
import re
from typing import Self

from pydantic import BaseModel, ValidationError

from bot.outbox.stamp import OwnPosts
from index.regression.bisection import Answer
from index.threads.model import Thread

PURPOSE = "bisect"
_LINE = re.compile(r"^<!-- fixtrail-bisect ([\w=-]+) -->$", re.ASCII | re.MULTILINE)


class Tested(BaseModel):
    comment_id: int
    build: str
    answer: Answer


class BisectRecord(BaseModel):
    started_by: int
    """The comment with `/fixtrail bisect`."""
    good: str
    bad: str
    untested: list[Answer] = []
    """The ends that were guessed, since the report gave none or one that has no tag."""
    tests: list[Tested] = []
    proposed: str | None = None
    """The commit that a bare answer is about. It is stored, since new releases may change what would be chosen now."""
    proposed_after: int = 0
    """The comment that it was proposed in answer to."""
    found: str | None = None

    @property
    def line(self) -> str:
        return f"<!-- fixtrail-bisect {base64.urlsafe_b64encode(self.model_dump_json().encode()).decode()} -->"

    @classmethod
    def read(cls, text: str) -> Self | None:
        try:
            return (
                cls.model_validate_json(base64.urlsafe_b64decode(found[1])) if (found := _LINE.search(text)) else None
            )
        except (ValidationError, ValueError):
            return None


def bisected_in(thread: Thread, own_posts: OwnPosts) -> str | None:
    """Return the commit at which the thread's latest bisection ended."""
    record = latest_bisection(thread, own_posts)
    return record.found if record else None


def latest_bisection(thread: Thread, own_posts: OwnPosts) -> BisectRecord | None:
    posts = (own_posts.read(each.author, each.body, thread.number) for each in reversed(thread.visible_comments))
    texts = (post.text for post in posts if post and post.stamp and post.stamp.purpose == PURPOSE)
    return BisectRecord.read(next(texts, ""))
