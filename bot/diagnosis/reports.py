"""Finds the reports in a thread: the issue's own, and those of people who say that it fails for them too."""

import re
from dataclasses import dataclass, replace
from datetime import datetime

from bot.checks.question import Question, says_upgrade_failed
from bot.diagnosis.command_lines import command_lines
from bot.github.attachments import attached_logs, read_attachment
from bot.settings.operator import OperatorSettings
from index.knowledge import Knowledge
from index.threads.model import Actor, Comment, Thread
from index.threads.speech import own_words
from index.threads.statements import read_statement
from signatures import parse_report

MAX_LATER_COMMENTS = 5
MAX_ATTACHMENTS = 3
QUOTED_LINE = re.compile(r"^ {0,3}>.*$", re.MULTILINE)
_VERSION_OR_COMMIT = re.compile(r"\d\.\d|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b", re.ASCII)
_CHANGED_BUILD = re.compile(r"upgrad|downgrad|updat|switch|reinstall|\btr(?:y|ied)\b|升级|降级|更新|换|重装|试", re.I)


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

    def with_addition(self, comment: Comment) -> "Reported":
        additions = (*self.question.additions, comment.body)[-MAX_LATER_COMMENTS:]
        return replace(self, question=replace(self.question, additions=additions), last_written=comment.created_at)


def question_about(knowledge: Knowledge, thread: Thread) -> Question:
    """An issue with what its reporter added."""
    return reports_in(knowledge, thread, None)[0].question


def reports_in(
    knowledge: Knowledge,
    thread: Thread,
    operator: OperatorSettings | None,
    *,
    others_since: datetime | None = None,
    with_own: bool = True,
) -> list[Reported]:
    """The issue's own report, then those in comments written after `others_since`, if that is given.

    Without the issue's own report, the reporter's comments count as anybody else's do.
    """
    own = Question(thread.title, thread.body, thread.number, author=thread.author.login)
    reports = [Reported(thread.author, own, thread.created_at, thread.created_at)] if with_own else []
    latest = {thread.author.login: 0} if with_own else {}
    maintainers = knowledge.maintainers() if others_since and thread.comments else ()
    for comment in thread.visible_comments:
        login, position = comment.author.login, latest.get(comment.author.login)
        may_begin = others_since is not None and comment.created_at >= others_since.replace(microsecond=0)
        is_passed_over = position is None and (not may_begin or comment.author in maintainers)
        if comment.author.is_bot or not login or is_passed_over or command_lines(comment.body):
            continue
        if not shows_failure(_without_quoted_replies(thread, comment), operator):
            if position is not None and (_names_their_build(thread, comment) or says_upgrade_failed(comment.body)):
                reports[position] = reports[position].with_addition(comment)
        # An issue is never matched to itself, so a reporter who tried its fix needs a check of their own.
        elif position is not None and not (with_own and position == 0 and _follows_fix(knowledge, thread, comment)):
            reports[position] = reports[position].with_addition(comment)
        elif may_begin:
            latest[login] = len(reports)
            reports.append(report_in(thread, comment))
    return reports


def report_in(thread: Thread, comment: Comment) -> Reported:
    """One comment, as a report of its own."""
    question = Question(thread.title, comment.body, thread.number, comment.id, author=comment.author.login)
    return Reported(comment.author, question, comment.created_at, comment.created_at)


def with_attached_logs(question: Question, operator: OperatorSettings) -> Question:
    """Each of the newest attached logs follows the text that links to it."""
    logs = {url: read_attachment(url, operator) for url in links_logs(question, operator)[-MAX_ATTACHMENTS:]}
    texts: list[str] = []
    for text in (question.body, *question.additions):
        texts.append(text)
        texts += filter(None, [logs.pop(url, None) for url in attached_logs(text, operator)])
    return replace(question, additions=tuple(texts[1:]))


def links_logs(question: Question, operator: OperatorSettings) -> list[str]:
    return attached_logs("\n".join([question.body, *question.additions]), operator)


def shows_failure(text: str, operator: OperatorSettings | None) -> bool:
    return bool(operator and attached_logs(text, operator)) or parse_report(text).failure is not None


def _names_their_build(thread: Thread, comment: Comment) -> bool:
    """Whether the comment states the version that failed, and not one that they upgraded to."""
    if thread.closed_at is not None and comment.created_at >= thread.closed_at:
        return False
    statement = read_statement(comment.body, "", None)
    is_cured = bool(statement.flags & {"confirms", "solved_it"} or statement.fixes or statement.upstream)
    has_moved_on = is_cured or _CHANGED_BUILD.search(own_words(comment.body)) is not None
    return not has_moved_on and _VERSION_OR_COMMIT.search(QUOTED_LINE.sub("", comment.body)) is not None


def _without_quoted_replies(thread: Thread, comment: Comment) -> str:
    """A quote of somebody's traceback says nothing about the quoter's build; some people do quote their own logs."""
    if ">" not in comment.body:
        return comment.body
    earlier = [thread.body, *(other.body for other in thread.comments if other.id < comment.id)]
    known = {line.strip("> \r") for text in earlier for line in text.split("\n")}
    quoted = [line.strip("> \r") for line in QUOTED_LINE.findall(comment.body)]
    is_reply = 2 * sum(line in known for line in quoted if line) > sum(map(bool, quoted))
    return QUOTED_LINE.sub("", comment.body) if is_reply else comment.body


def _follows_fix(knowledge: Knowledge, thread: Thread, comment: Comment) -> bool:
    """Whether this thread had named a fix before the comment."""
    resolution = knowledge.resolution(thread.number)
    fixes = resolution.fixes if resolution and resolution.number == thread.number else ()
    return any(named.source.created_at <= comment.created_at for named in fixes)
