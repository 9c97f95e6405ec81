"""Hears the commands in a comment: checks the rate and the rights, runs each, and acknowledges them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from bot.behaviours.commands import contains, diagnose, lessons, switches, wrong
from bot.behaviours.commands.call import Call, Fate, Reply, phrase
from bot.behaviours.commands.heard import Heard
from bot.behaviours.commands.parser import Mistake, Parsed, parse
from bot.behaviours.commands.table import as_markdown
from bot.behaviours.context import Context, IssueEvent
from bot.behaviours.follow import plan
from bot.behaviours.links import drop_deleted_lines
from bot.behaviours.triage import CARD
from bot.diagnosis.command_lines import command_lines
from bot.outbox.actions import Action, PostComment, React
from bot.settings.commands import TRIAGE_FACTOR

MAX_PER_COMMENT = 5
REPLY_PURPOSE = "command"
_REMEMBERED = ("wrong", "fixed-by", "duplicate", "keep-open", "snooze", "mute", "unmute")
ANSWER_WATCH = "watch-answers"

RUN: dict[str, Callable[..., Reply]] = {
    "diagnose": diagnose.check_again,
    "contains": contains.which_releases,
    "wrong": wrong.withdraw,
    "reopen": switches.reopen,
    "fixed-by": lessons.fixed_by,
    "duplicate": lessons.duplicate,
    "keep-open": switches.keep_open,
    "snooze": switches.snooze,
    "mute": switches.mute,
    "unmute": switches.unmute,
    "help": lambda call: call.answer("help", table=as_markdown(call.language)),
}


def obey_commands(context: Context, event: IssueEvent) -> Iterator[Action]:
    """It comes first among the handlers, so that the others act on what it was told."""
    said, sender = event.comment, event.sender
    if said is None or said.author.is_bot:
        return
    # The delivery may be late: a line that is gone by now is not run.
    current = next((each for each in event.thread.comments if each.id == said.id), None)
    standing = command_lines(current.body) if current else []
    if event.kind != "comment.created":
        lessons.take_back(context, event.thread.number, said.id, standing)
    if current and standing and sender and sender.login and not sender.is_bot and context.settings.commands.enabled:
        # Whoever edits a comment speaks with their own rights, not with its author's.
        call = Call(context, event.thread, current, sender.login, said.updated_at or said.created_at)
        yield from _obey(call, [line for line in _added(event, said.body) if line in standing])


def recall_commands(call: Call, rejected: list[str]) -> None:
    """Store again what a comment taught, and answer nothing. `rejected` are the keys that its `wrong` ruled out."""
    lines = command_lines(call.comment.body)[:MAX_PER_COMMENT]
    for given in (parse(line, call.context.repository.name) for line in lines):
        if isinstance(given, Parsed) and given.command.name in _REMEMBERED and call.is_among(given.command.who):
            if given.command.name != "wrong" or not rejected:
                RUN[given.command.name](call, *given.arguments)
            for key in rejected if given.command.name == "wrong" else ():
                call.correct("wrong", key)
    Heard(call).note(dict.fromkeys(lines, "done"))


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
        outcome = outcomes[line] = _held_back(call, recent) or _run(call, command)
        recent[outcome.fate] += 1
        yield from outcome.actions
    if heeded := [outcome for outcome in outcomes.values() if outcome.fate != "ignored"]:
        if len(lines) > MAX_PER_COMMENT:
            heeded.append(call.refuse("too-many", most=MAX_PER_COMMENT))
        reason = ", ".join(dict.fromkeys(_reason(commands[line], each.fate) for line, each in outcomes.items()))
        yield from _acknowledge(call, heeded, heard.answers_so_far(), reason)
    # Noted last, once the actions are recorded: after a crash in between, they are planned again under the same keys.
    heard.note({line: outcome.fate for line, outcome in outcomes.items()})


def _held_back(call: Call, recent: Counter[Fate]) -> Reply | None:
    if call.is_muted and not call.has_triage:
        return Reply("ignored")
    used, limit = recent["done"] + recent["answered"] + recent["refused"], call.context.settings.commands.per_hour
    if used >= limit and call.has_triage:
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
    yield React(
        number=number,
        purpose=REPLY_PURPOSE,
        subject=f"{comment_id} {'done' if went_well else 'refused'}",
        comment_id=comment_id,
        content="+1" if went_well else "confused",
        reason=reason,
    )


def _reason(given: Parsed | Mistake, fate: Fate) -> str:
    if fate in ("limited", "ignored"):
        return "a command over the hourly limit"
    if isinstance(given, Mistake):
        return "a command that could not be read"
    return f"/fixtrail {given.command.name}{' was refused' if fate == 'refused' else ''}"
