"""Hears the commands in a comment: checks the rate and the rights, runs each, and acknowledges them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import timedelta

from bot.behaviours.commands import bisect, contains, diagnose, lessons, marks, switches
from bot.behaviours.commands.call import Call, Fate, Reply, phrase
from bot.behaviours.commands.heard import Heard
from bot.behaviours.commands.parser import Mistake, Parsed, parse
from bot.behaviours.commands.table import as_markdown
from bot.behaviours.context import Context, IssueEvent
from bot.behaviours.follow import plan
from bot.behaviours.links import drop_deleted_lines
from bot.behaviours.triage import CARD
from bot.diagnosis.command_lines import command_lines
from bot.github.errors import NotFound
from bot.github.reads import reactions_to
from bot.outbox.actions import Action, PostComment, React
from bot.outbox.audit_log import FOUND_ON_GITHUB
from bot.settings.commands import TRIAGE_FACTOR
from index.threads.model import Comment, Thread

MAX_PER_COMMENT = 5
REPLY_PURPOSE = "command"
_REMEMBERED = ("right", "wrong", "fixed-by", "caused-by", "duplicate", "keep-open", "snooze", "mute", "unmute")
ANSWER_WATCH = "watch-answers"
ANSWERED_WITHIN = timedelta(days=3)
"""A command whose event was lost is answered this late at most. What it asks to be remembered counts at any age."""

RUN: dict[str, Callable[..., Reply]] = {
    "diagnose": diagnose.check_again,
    "contains": contains.which_releases,
    "right": marks.approve,
    "wrong": marks.withdraw,
    "reopen": switches.reopen,
    "bisect": bisect.start,
    "good": bisect.good,
    "bad": bisect.bad,
    "skip": bisect.skip,
    "undo": bisect.undo,
    "caused-by": lessons.caused_by,
    "fixed-by": lessons.fixed_by,
    "duplicate": lessons.duplicate,
    "keep-open": switches.keep_open,
    "snooze": switches.snooze,
    "mute": switches.mute,
    "unmute": switches.unmute,
    "help": lambda call: call.answer("help", table=as_markdown(call.language)),
}


def obey_commands(context: Context, event: IssueEvent) -> Iterator[Action]:
    """Answer the event's commands, and any that were missed. It comes first, so that other handlers act on them."""
    given = list(_with_commands(context, event.thread))
    for comment, lines in given:
        if not context.settings.commands.enabled:
            Heard(_call_by_author(context, event.thread, comment)).note(
                dict.fromkeys(lines[:MAX_PER_COMMENT], "ignored")
            )
            continue
        if (said := event.comment) is None or said.id != comment.id:
            call = _call_by_author(context, event.thread, comment)
            if _is_answerable(call) and Heard(call).new_among(lines[:MAX_PER_COMMENT]):
                if comment is not given[-1][0] and _has_reply(call):
                    Heard(call).note(dict.fromkeys(lines[:MAX_PER_COMMENT], "done"))
                elif not _note_if_acknowledged(call, lines):
                    yield from _obey(call, lines)
            continue
        # Whoever edits a comment speaks with their own rights, not with its author's.
        sender = event.sender or said.author
        call = Call(context, event.thread, comment, sender.login, said.updated_at or said.created_at)
        if sender.login and not sender.is_bot:
            # The delivery may be late: a line that is gone by now, or was answered as a missed one, is not run.
            unanswered = Heard(_call_by_author(context, event.thread, comment)).unanswered_among(lines)
            yield from _obey(call, [line for line in _added(event, said.body) if line in unanswered])
        if call.given_at != said.created_at:
            Heard(call).note(dict.fromkeys(command_lines(said.body)[:MAX_PER_COMMENT], "ignored"))


def recall_commands(context: Context, thread: Thread, rejected: Mapping[int, list[str]], sparing: int | None) -> None:
    """Store what the thread's commands ask to be remembered, and answer nothing.

    `rejected` has the keys that each comment's `wrong` ruled out. The comment `sparing` is left to its own event.
    """
    lessons.take_back(context, thread)
    stored = {(each.comment_id, each.kind) for each in context.knowledge.corrections.about(thread.number)}
    for comment, lines in _with_commands(context, thread) if context.settings.commands.enabled else ():
        call = _call_by_author(context, thread, comment)
        unheard = Heard(call).new_among(lines[:MAX_PER_COMMENT]) if comment.id != sparing else []
        for given in (parse(line, context.repository.name) for line in unheard if thread.kind == "issue"):
            if not isinstance(given, Parsed) or (name := given.command.name) not in _REMEMBERED:
                continue
            if (name not in lessons.LESSONS and (comment.id, name) in stored) or not call.is_among(given.command.who):
                continue
            if name == "wrong" and comment.id in rejected:
                for key in rejected[comment.id]:
                    call.correct("wrong", key)
            else:
                RUN[name](call, *given.arguments)
        if not _is_answerable(call):
            Heard(call).note(dict.fromkeys(unheard, "ignored"))


def _with_commands(context: Context, thread: Thread) -> Iterator[tuple[Comment, list[str]]]:
    for comment in thread.visible_comments:
        is_person = comment.author.login and not comment.author.is_bot
        lines = command_lines(comment.body) if is_person else []
        if lines and not context.own_posts.read(comment.author, comment.body, thread.number):
            yield comment, lines


def _call_by_author(context: Context, thread: Thread, comment: Comment) -> Call:
    return Call(context, thread, comment, comment.author.login, comment.updated_at or comment.created_at)


def _is_answerable(call: Call) -> bool:
    context = call.context
    return call.given_at >= max(context.moment - ANSWERED_WITHIN, context.installed_at.replace(microsecond=0))


def _has_reply(call: Call) -> bool:
    """Whether a reply shows that the comment was dealt with. Unlike its reactions, that costs no request."""
    reply = call.context.outbox.get(call.thread.number, REPLY_PURPOSE, f"{call.comment.id} reply 0")
    return reply is not None and reply.state == "done" and call.given_at == call.comment.created_at


def _note_if_acknowledged(call: Call, lines: list[str]) -> bool:
    """Whether a reaction shows that the comment was dealt with. An edit after a refusal is a new command."""
    context, is_unedited = call.context, call.given_at == call.comment.created_at
    try:
        reactions = reactions_to(context.github, context.repository.name, call.comment.id)
    except NotFound:
        return True
    for each in reactions:
        is_ours = each.login == context.login or each.login.endswith("[bot]")
        if is_ours and (each.content == "+1" or (each.content == "confused" and is_unedited)):
            context.outbox.adopt(_reaction(call, each.content == "+1", FOUND_ON_GITHUB), each.created_at)
            Heard(call).note(dict.fromkeys(lines[:MAX_PER_COMMENT], "done"))
            return True
    return False


def watch_answers(context: Context) -> Iterable[Action]:
    """Edit out the lines of earlier replies that quote something deleted."""
    for purpose in (REPLY_PURPOSE, plan.COMMENT, plan.REQUESTED, CARD):
        drop_deleted_lines(context, purpose)
    return ()


def _added(event: IssueEvent, body: str) -> list[str]:
    if event.kind == "comment.created":
        return command_lines(body)
    before = set(command_lines(body if event.previous_body is None else event.previous_body))
    return [line for line in command_lines(body) if line not in before]


def _obey(call: Call, lines: list[str]) -> Iterator[Action]:
    heard = Heard(call)
    new = heard.new_among(lines[:MAX_PER_COMMENT])
    if not new:
        return
    recent = heard.recent_fates()
    on_pull = call.thread.number if call.thread.kind == "pull" else None
    commands = {line: parse(line, call.context.repository.name, on_pull) for line in new}
    outcomes: dict[str, Reply] = {}
    for line, command in commands.items():
        outcome = outcomes[line] = _held_back(call, command, recent) or _run(call, command)
        recent[outcome.fate] += 1
        yield from outcome.actions
    if heeded := [outcome for outcome in outcomes.values() if outcome.fate != "ignored"]:
        if len(lines) > MAX_PER_COMMENT:
            heeded.append(call.refuse("too-many", most=MAX_PER_COMMENT))
        reason = ", ".join(dict.fromkeys(_reason(commands[line], each.fate) for line, each in outcomes.items()))
        yield from _acknowledge(call, heeded, heard.answers_so_far(), reason)
    # Noted last, once the actions are recorded: after a crash in between, they are planned again under the same keys.
    heard.note({line: outcome.fate for line, outcome in outcomes.items()})


def _held_back(call: Call, given: Parsed | Mistake, recent: Counter[Fate]) -> Reply | None:
    if call.is_muted and not call.has_triage:
        return Reply("ignored")
    used, limit = recent["done"] + recent["answered"] + recent["refused"], call.context.settings.commands.per_hour
    is_bisecting = call.is_reporter and given.command is not None and given.command.name in bisect.STEPS
    if used >= limit and (is_bisecting or call.has_triage):
        limit *= TRIAGE_FACTOR
    if used < limit:
        return None
    return Reply("ignored") if recent["limited"] else Reply("limited", call.say("limited", limit=limit))


def _run(call: Call, given: Parsed | Mistake) -> Reply:
    if isinstance(given, Mistake):
        is_bare = given.case == "usage" and given.command and not given.command.example
        return call.refuse("no-arguments" if is_bare else given.case, command=given.command, meant=given.suggestion)
    if call.thread.kind == "pull" and not given.command.works_on_pulls:
        return call.refuse("only-on-issues", command=given.command)
    if not call.is_among(given.command.who):
        hint = phrase("open-another") if given.command.name == "reopen" else None
        return call.refuse(f"only-{given.command.who}", command=given.command, hint=hint)
    return RUN[given.command.name](call, *given.arguments)


def _acknowledge(call: Call, outcomes: list[Reply], answers_so_far: int, reason: str) -> Iterator[Action]:
    number, comment_id = call.thread.number, call.comment.id
    went_well = all(outcome.fate in ("done", "answered") for outcome in outcomes)
    # A refusal shares its key with the next reply, so mending a typo replaces the complaint. Answers stay.
    subject = f"{comment_id} reply {answers_so_far}"
    replies = list(dict.fromkeys(outcome.reply for outcome in outcomes if outcome.reply))
    if replies or call.context.outbox.get(number, REPLY_PURPOSE, subject):
        body = "\n\n".join(replies) or call.say("done")
        yield PostComment(number=number, purpose=REPLY_PURPOSE, subject=subject, body=body, reason=reason)
    # Last, so that it shows the command to have been dealt with whole.
    yield _reaction(call, went_well, reason)


def _reaction(call: Call, went_well: bool, reason: str) -> React:
    return React(
        number=call.thread.number,
        purpose=REPLY_PURPOSE,
        subject=f"{call.comment.id} {'done' if went_well else 'refused'}",
        comment_id=call.comment.id,
        content="+1" if went_well else "confused",
        reason=reason,
    )


def _reason(given: Parsed | Mistake, fate: Fate) -> str:
    if fate in ("limited", "ignored"):
        return "a command over the hourly limit"
    if isinstance(given, Mistake):
        return "a command that could not be read"
    return f"/fixtrail {given.command.name}{' was refused' if fate == 'refused' else ''}"
