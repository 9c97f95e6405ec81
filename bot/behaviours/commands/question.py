"""Which report a command is about: the traceback in its comment, its author's earlier one, or the issue's."""

from dataclasses import dataclass, replace

from bot.behaviours.command_lines import without_commands
from bot.behaviours.commands.call import Call
from bot.behaviours.context import Context
from bot.behaviours.follow.reports import Reported, reports_in, with_attachments
from bot.diagnosis.result import Question
from bot.github.attachments import attached_logs
from index.threads.model import Comment, Thread
from signatures import parse_report


@dataclass(frozen=True, slots=True)
class Asked:
    question: Question
    followed: Reported | None = None
    """Set where this is a report just as the bot follows it, so that the answer belongs in that report's comment."""


def asked_about(call: Call) -> Asked:
    return question_in(call.context, call.thread, call.comment)


def question_in(context: Context, thread: Thread, comment: Comment) -> Asked:
    knowledge = context.knowledge
    comment = replace(comment, body=without_commands(comment.body))
    reports = reports_in(context, thread, knowledge.maintainers(), with_own=True)
    theirs = next((each for each in reversed(reports) if each.author.login == comment.author.login), None)
    said = parse_report(comment.body, package=knowledge.package)
    shows_failure = said.failure is not None or bool(attached_logs(comment.body, context.workspace.settings))
    names_build = knowledge.package in said.environment.packages or bool(said.environment.last_good)
    resolution = knowledge.resolution(thread.number)
    is_taught = resolution is not None and bool(resolution.fixes or resolution.duplicates)

    if theirs and theirs.comment_id == comment.id:
        reported = theirs
    # Once a fix is named, a new traceback may well come from a newer build than their first did.
    elif shows_failure and (theirs is None or is_taught):
        alone = Question(thread.title, comment.body, thread.number, comment.id, author=comment.author.login)
        reported = Reported(comment.author, alone, comment.created_at, comment.created_at)
    elif theirs and (shows_failure or names_build):
        reported = theirs.with_addition(comment)
    else:
        reported = theirs or reports[0]
    question = with_attachments(context, reported)
    if is_taught and question.comment_id is None:
        # An issue is never matched to itself, but a comment on it may be answered from its fix.
        return Asked(replace(question, comment_id=comment.id))
    return Asked(question, reported if reported in reports else None)
