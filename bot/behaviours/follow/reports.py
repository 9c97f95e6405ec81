"""Finds the reports in a thread: the issue's own, and those of people who say that it fails for them too."""

import hashlib
from dataclasses import dataclass, replace
from datetime import datetime

from bot.behaviours.command_lines import command_lines
from bot.behaviours.context import Context
from bot.checks.reading import QUOTED_LINE, names_their_build
from bot.diagnosis.result import Question
from bot.github.attachments import attached_logs, read_attachment
from index.threads.maintainers import Maintainers
from index.threads.model import Actor, Comment, Thread
from signatures import parse_report

MAX_LATER_COMMENTS = 5
MAX_ATTACHMENTS = 3


@dataclass(frozen=True, slots=True)
class Reported:
    """One person's account of a failure, with what they added to it."""

    author: Actor
    question: Question
    first_written: datetime
    last_written: datetime

    @property
    def comment_id(self) -> int:
        return self.question.comment_id or 0

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.question.body, *self.question.additions)

    @property
    def digest(self) -> str:
        """An attachment never changes, so its link stands for it."""
        return hashlib.sha256(repr(self.question).encode()).hexdigest()

    def with_addition(self, comment: Comment) -> "Reported":
        additions = (*self.question.additions, comment.body)[-MAX_LATER_COMMENTS:]
        return replace(self, question=replace(self.question, additions=additions), last_written=comment.created_at)


def reports_in(context: Context, thread: Thread, maintainers: Maintainers, *, with_own: bool) -> list[Reported]:
    """The issue's own report comes first. Without it, the reporter's comments count as anybody else's do."""
    own = Question(thread.title, thread.body, thread.number, author=thread.author.login)
    reports = [Reported(thread.author, own, thread.created_at, thread.created_at)] if with_own else []
    latest = {thread.author.login: 0} if with_own else {}
    fix_named_at = _fix_named_at(context, thread)
    for comment in thread.comments:
        login = comment.author.login
        is_helping = comment.author in maintainers and login not in latest
        if comment.author.is_bot or not login or is_helping or command_lines(comment.body):
            continue
        position = latest.get(login)
        if not _shows_failure(context, thread, comment):
            if position is not None and names_their_build(thread, comment):
                reports[position] = reports[position].with_addition(comment)
            continue
        # An issue is never matched to itself, so a reporter who tried its fix needs a check of their own.
        tried_the_fix = with_own and position == 0 and fix_named_at is not None and fix_named_at <= comment.created_at
        if position is not None and not tried_the_fix:
            reports[position] = reports[position].with_addition(comment)
        elif comment.created_at >= context.installed_at.replace(microsecond=0):
            latest[login] = len(reports)
            question = Question(thread.title, comment.body, thread.number, comment.id, author=login)
            reports.append(Reported(comment.author, question, comment.created_at, comment.created_at))
    return reports


def with_attachments(context: Context, reported: Reported) -> Question:
    """Each of the newest attached logs follows the text that links to it."""
    operator = context.workspace.settings
    wanted = attached_logs("\n".join(reported.texts), operator)[-MAX_ATTACHMENTS:]
    logs = {url: read_attachment(url, operator) for url in wanted}
    texts: list[str] = []
    for text in reported.texts:
        texts.append(text)
        texts += filter(None, [logs.pop(url, None) for url in attached_logs(text, operator)])
    return replace(reported.question, additions=tuple(texts[1:]))


def _shows_failure(context: Context, thread: Thread, comment: Comment) -> bool:
    text = _without_quoted_replies(thread, comment)
    return bool(attached_logs(text, context.workspace.settings)) or parse_report(text).failure is not None


def _without_quoted_replies(thread: Thread, comment: Comment) -> str:
    """A quote of somebody's traceback says nothing about the quoter's build; some people do quote their own logs."""
    if ">" not in comment.body:
        return comment.body
    earlier = [thread.body, *(other.body for other in thread.comments if other.id < comment.id)]
    known = {line.strip("> \r") for text in earlier for line in text.split("\n")}
    quoted = [line.strip("> \r") for line in QUOTED_LINE.findall(comment.body)]
    is_reply = 2 * sum(line in known for line in quoted if line) > sum(map(bool, quoted))
    return QUOTED_LINE.sub("", comment.body) if is_reply else comment.body


def _fix_named_at(context: Context, thread: Thread) -> datetime | None:
    resolution = context.knowledge.resolution(thread.number) if thread.comments else None
    if resolution is None or resolution.number != thread.number:
        return None
    return min((named.source.created_at for named in resolution.fixes), default=None)
