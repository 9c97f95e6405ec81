"""Turns the guard's decisions into actions for the outbox."""

from collections.abc import Iterable

from bot.behaviours.stale.advice import label_to_exempt
from bot.behaviours.stale.case import Case
from bot.behaviours.stale.holds import Hold
from bot.behaviours.stale.remedies import Step
from bot.behaviours.stale.threats import Threat
from bot.behaviours.stale.traces import PURPOSE
from bot.outbox.actions import Action, AddLabel, PostComment, RemoveLabel, Reopen
from bot.render.templating import render
from signatures import parse_report


def writes_for(case: Case, threat: Threat, step: Step, reason: str) -> tuple[Action, ...]:
    """Labels go first, so that the stale bot never sees the issue open and still marked."""
    number, cycle = case.thread.number, f"{step.cycle:%Y-%m-%dT%H:%M:%S} {step.remedy}"
    actions: list[Action] = []
    if step.add:
        actions.append(AddLabel(number=number, purpose=PURPOSE, subject=f"{cycle} hold", label=step.add, reason=reason))
    for label in step.remove:
        subject = f"{cycle} remove {label.lower()}"
        actions.append(RemoveLabel(number=number, purpose=PURPOSE, subject=subject, label=label, reason=reason))
    if step.reopens:
        actions.append(Reopen(number=number, purpose=PURPOSE, subject=cycle, reason=reason))
    if step.comments:
        body = _comment(case, threat, step, reason)
        actions.append(PostComment(number=number, purpose=PURPOSE, subject=f"{cycle} why", body=body, reason=reason))
    return tuple(actions)


def writes_to_lift(hold: Hold, remove: Iterable[str], restore: Iterable[str], reason: str) -> tuple[Action, ...]:
    lift = f"{hold.placed_at:%Y-%m-%dT%H:%M:%S} lift"
    return tuple(
        write(number=hold.number, purpose=PURPOSE, subject=f"{lift} {label.lower()}", label=label, reason=reason)
        for write, labels in ((RemoveLabel, remove), (AddLabel, restore))
        for label in labels
    )


def _comment(case: Case, threat: Threat, step: Step, reason: str) -> str:
    thread, policy = case.thread, threat.policy
    is_commanded = case.maintainers_hold is not None
    comment_id = None if is_commanded else case.turn.comment_id
    label = label_to_exempt(policy, case.settings)
    return render(
        "behaviours/stale/templates/comment.md.j2",
        language=parse_report(thread.body, thread.title).language,
        reopened=step.reopens,
        is_futile=step.is_futile,
        ground="kept-open" if is_commanded else case.turn.ground,
        reason=reason,
        pull=None if is_commanded else case.turn.pull,
        link=case.repository.link(thread.number, comment_id) if comment_id and comment_id > 0 else None,
        source=policy.source if policy.bot != "unknown" else None,
        line=label and policy.line_to_exempt(label),
        label=label,
    )
