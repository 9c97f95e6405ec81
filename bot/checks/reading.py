"""Reads a report together with what its author added later."""

import re
from dataclasses import fields, replace

from bot.diagnosis.result import Question
from index.threads.model import Comment, Thread
from index.threads.speech import own_words
from index.threads.statements import read_statement
from signatures import Environment, Failure, Report, parse_report

QUOTED_LINE = re.compile(r"^ {0,3}>.*$", re.MULTILINE)
_VERSION_OR_COMMIT = re.compile(r"\d\.\d|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b", re.ASCII)
_CHANGED_BUILD = re.compile(r"upgrad|downgrad|updat|switch|reinstall|\btr(?:y|ied)\b|升级|降级|更新|换|重装|试", re.I)


def question_about(thread: Thread) -> Question:
    """An issue, with the comments that its reporter added."""
    login = thread.author.login
    own = [comment for comment in thread.comments if login and comment.author.login == login]
    additions = tuple(c.body for c in own if names_their_build(thread, c) or parse_report(c.body).failure)
    return Question(thread.title, thread.body, thread.number, additions=additions, author=login)


def names_their_build(thread: Thread, comment: Comment) -> bool:
    """Not the version that cured it or that they moved to: the earlier traceback did not come from that one."""
    if thread.closed_at is not None and comment.created_at >= thread.closed_at:
        return False
    statement = read_statement(comment.body, "", None)
    is_cured = bool(statement.flags & {"confirms", "solved_it"} or statement.fixes or statement.upstream)
    has_moved_on = is_cured or _CHANGED_BUILD.search(own_words(comment.body)) is not None
    return not has_moved_on and _VERSION_OR_COMMIT.search(QUOTED_LINE.sub("", comment.body)) is not None


def read_question(question: Question, package: str | None) -> Report:
    report = parse_report(question.body, question.title, package)
    for text in question.additions:
        report = _updated(report, parse_report(text, package=package))
    return report


def _updated(report: Report, later: Report) -> Report:
    environment = _merged(report.environment, later.environment)
    if later.failure is None or not _supersedes(later.failure, report.failure):
        return replace(report, environment=environment)
    return replace(report, environment=environment, failure=later.failure, failures=later.failures)


def _supersedes(later: Failure, earlier: Failure | None) -> bool:
    """A later failure wins, unless it says less: a wrapper, or an error line quoted without its traceback."""
    if earlier is None or earlier.is_wrapper:
        return True
    return not later.is_wrapper and (bool(later.frames) or not earlier.frames)


def _merged(earlier: Environment, later: Environment) -> Environment:
    stated = {field.name: value for field in fields(later) if (value := getattr(later, field.name))}
    stated["packages"] = {**earlier.packages, **later.packages}
    stated["last_good"] = {**earlier.last_good, **later.last_good}
    return replace(earlier, **stated)
