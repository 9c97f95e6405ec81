"""`reopen`, and the switches whose records other behaviours act on: `keep-open`, `snooze`, `mute` and `unmute`."""

from datetime import timedelta

from bot.behaviours.commands.call import Call, Reply
from bot.behaviours.stale.policies.detect import policies_of
from bot.behaviours.stale.traces import COMMANDED_PURPOSE, closed_by_stale_bot, with_closing_merge
from bot.outbox.actions import Action, RemoveLabel, Reopen
from bot.sync.catch_up import fetch_thread
from index.threads.labels import label_means


def reopen(call: Call) -> Reply:
    if call.thread.state == "open":
        return call.refuse("already-open")
    if not _timed_out(call):
        return call.refuse("not-closed-as-stale")
    number, subject = call.thread.number, f"{call.comment.id} {call.given_at:%Y-%m-%dT%H:%M:%S}"
    reason = "/fixtrail reopen, after a stale bot closed it"
    # Labels go first, so that the stale bot never sees the issue open and still marked.
    unmark: list[Action] = [
        RemoveLabel(number=number, purpose=COMMANDED_PURPOSE, subject=f"{subject} {label}", label=label, reason=reason)
        for label in _stale_labels(call)
    ]
    reopening = Reopen(number=number, purpose=COMMANDED_PURPOSE, subject=subject, reason=reason)
    return Reply("done", actions=(*unmark, reopening))


def keep_open(call: Call) -> Reply:
    if not call.context.settings.stale.enabled:
        return call.refuse("guard-off")
    if call.thread.state == "closed" and not _timed_out(call):
        return call.refuse("closed")
    call.correct("keep-open")
    return Reply("done")


def snooze(call: Call, days: str = "30") -> Reply:
    call.correct("snooze", days)
    return Reply("done")


def mute(call: Call) -> Reply:
    return _switch(call, "mute")


def unmute(call: Call) -> Reply:
    return _switch(call, "unmute")


def _switch(call: Call, kind: str) -> Reply:
    """GitHub dates comments to the second, and of two switches in one second the later must win."""
    second = [each for each in call.corrections() if each.created_at.replace(microsecond=0) == call.given_at]
    call.correct(kind, at=call.given_at + timedelta(microseconds=len(second)))
    return Reply("done")


def _timed_out(call: Call) -> bool:
    """By GitHub's timeline, since a delivery does not say what closed an issue."""
    context = call.context
    thread = fetch_thread(context.workspace, context.repository, context.github, call.thread.number) or call.thread
    return closed_by_stale_bot(with_closing_merge(context.knowledge, thread), context.settings.stale.accounts)


def _stale_labels(call: Call) -> list[str]:
    policies = policies_of(call.context.knowledge, call.context.settings.stale).policies
    configured = {policy.stale_label.lower() for policy in policies if policy.stale_label}
    return [label for label in call.thread.labels if label.lower() in configured or label_means("stale", label)]
