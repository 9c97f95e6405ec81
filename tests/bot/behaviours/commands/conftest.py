"""Gives commands as people do, and shows what came back."""

from dataclasses import dataclass

import pytest

from tests.support.fake_github import FakeComment


@dataclass
class Exchange:
    comment: FakeComment
    replies: list[str]

    @property
    def reactions(self):
        return [reaction.content for reaction in self.comment.reactions]

    @property
    def reply(self):
        [only] = self.replies
        return only


@pytest.fixture
def say(github, bot):
    def say(issue, body, by="reporter"):
        github.clock.advance(seconds=1)
        before = len(bot.comments_on(issue))
        comment = issue.comment(body, by)
        bot.work()
        return Exchange(comment, [reply.rpartition("\n\n<!--")[0] for reply in bot.comments_on(issue)[before:]])

    return say


@pytest.fixture
def file(github, bot):
    def file(repository, body, title="No start", by="reporter"):
        github.clock.advance(seconds=1)
        issue = repository.open_issue(title, body, by)
        bot.work()
        return issue

    return file
