"""Which report a command is about: the traceback in its comment, its author's earlier one, or the issue's."""

from dataclasses import dataclass, replace

from bot.behaviours.context import Context
from bot.diagnosis.command_lines import without_commands
from bot.diagnosis.reports import Reported, report_in, reports_in, shows_failure
from index.threads.model import Comment, Thread
from signatures import parse_report


@dataclass(frozen=True, slots=True)
class Requested:
    reported: Reported
    is_followed: bool
    """The bot follows this very report, so the answer belongs in that report's comment."""


def requested_in(context: Context, thread: Thread, comment: Comment) -> Requested:
    knowledge, operator = context.knowledge, context.workspace.settings
    comment = replace(comment, body=without_commands(comment.body))
    reports = reports_in(knowledge, thread, operator, others_since=context.installed_at)
    theirs = next((each for each in reversed(reports) if each.author.login == comment.author.login), None)
    stated = parse_report(comment.body, package=knowledge.package).environment
    has_failure = shows_failure(comment.body, operator)
    resolution = knowledge.resolution(thread.number)
    is_taught = resolution is not None and bool(resolution.fixes or resolution.foreign_fixes or resolution.duplicates)

    if theirs and theirs.comment_id == comment.id:
        reported = theirs
    # Once a fix is named, a new traceback may well come from a newer build than their first did.
    elif has_failure and (theirs is None or is_taught):
        reported = report_in(thread, comment)
    elif theirs and (has_failure or knowledge.package in stated.packages or stated.last_good):
        reported = theirs.with_addition(comment)
    else:
        reported = theirs or reports[0]
    if is_taught and not reported.comment_id:
        # An issue is never matched to itself, but a comment on it may be answered from its fix.
        reported = replace(reported, question=replace(reported.question, comment_id=comment.id))
    return Requested(reported, reported in reports)
