"""Turns the guard's decisions into actions for the outbox."""

from datetime import datetime

from bot.behaviours.stale.case import Case
from bot.behaviours.stale.policies.advice import label_to_exempt
from bot.behaviours.stale.remedies import Step
from bot.behaviours.stale.threats import Threat
from bot.behaviours.stale.traces import PURPOSE
from bot.outbox.actions import Action, AddLabel, PostComment, RemoveLabel, Reopen
from bot.render.wording import Message, Wording, paragraphs
from signatures import parse_report

_say = Wording(__name__)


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


def write_to_undo(
    write: type[AddLabel | RemoveLabel], case: Case, label: str, done_at: datetime, reason: str
) -> Action:
    subject = f"{done_at:%Y-%m-%dT%H:%M:%S} lift {label.lower()}"
    return write(number=case.thread.number, purpose=PURPOSE, subject=subject, label=label, reason=reason)


def _comment(case: Case, threat: Threat, step: Step, reason: str) -> str:
    thread, is_commanded = case.thread, case.maintainers_hold is not None
    comment_id = None if is_commanded else case.turn.comment_id
    link = case.repository.link(thread.number, comment_id) if comment_id and comment_id > 0 else None
    headline = _say(
        "reopened" if step.reopens else "not-stale",
        why=case.turn.in_words if reason == case.turn.reason else _say("kept-open", reason=reason),
        link=_say("link", url=link) if link else None,
        futile=_say("futile") if step.is_futile else None,
    )
    language = parse_report(thread.body, thread.title).language
    return paragraphs([headline, _how_to_exempt(case, threat), _say("footer")], language)


def _how_to_exempt(case: Case, threat: Threat) -> Message | None:
    policy = threat.policy
    if (label := label_to_exempt(policy, case.settings)) is None:
        return None
    line = policy.line_to_exempt(label)
    key = "add-line" if line else "name-label" if policy.bot == "unknown" else "skip-label"
    return _say(key, source=policy.source, line=line, label=label)
