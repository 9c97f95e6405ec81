"""From a new diagnosis and the one before it, to the comment and the labels that follow."""

from collections.abc import Iterator

from bot.behaviours.context import Context
from bot.behaviours.follow.decision import MARKED_WRONG, CommentState, Trigger
from bot.behaviours.follow.store import StoredDiagnosis
from bot.diagnosis.diagnose import UPGRADE_FAILED
from bot.outbox.actions import DIAGNOSIS, REQUESTED_DIAGNOSIS, Action, AddLabel, PostComment, RemoveLabel
from bot.outbox.outbox import Entry
from bot.render.wording import Wording, paragraphs
from index.threads.model import Thread

COMMENT, REQUESTED = DIAGNOSIS, REQUESTED_DIAGNOSIS
LABEL = "diagnosis-label"
ASKS = "the report lacks something that a diagnosis needs"
_ASKED_FOR = "/fixtrail diagnose; "
_WITHDRAWALS = {MARKED_WRONG: "marked-wrong", UPGRADE_FAILED: "upgrade-failed"}
_say = Wording(__name__)


def comment_entry(context: Context, stored: StoredDiagnosis) -> Entry | None:
    return context.outbox.get(stored.number, *_key(stored))


def comment_state(context: Context, stored: StoredDiagnosis) -> CommentState:
    """What was only planned in shadow mode counts as not posted once the bot is live."""
    entry = comment_entry(context, stored)
    if entry is None or entry.state == "deferred" or (entry.state == "shadow" and not context.outbox.shadow):
        return "none"
    return "deleted" if entry.state == "deleted" else "posted"


def comment_for(context: Context, stored: StoredDiagnosis, trigger: Trigger, card: str | None = None) -> PostComment:
    url = context.url_of(stored.number, stored.comment_id)
    about = _say("about-comment", url=url) if stored.comment_id and not stored.on_request else None
    reason = _ASKED_FOR + reason_of(stored) if trigger == "command" else reason_of(stored)
    return _comment(stored, paragraphs([stored.comment, about, card], stored.language), reason)


def was_asked_for(entry: Entry) -> bool:
    return entry.action.reason.startswith(_ASKED_FOR)


def request_for(stored: StoredDiagnosis, body: str) -> PostComment:
    """It takes the diagnosis's place, so that the issue still has one comment once the answer comes."""
    return _comment(stored, body, ASKS)


def withdrawal_of(stored: StoredDiagnosis, why: str) -> PostComment:
    return _comment(stored, _say(_WITHDRAWALS.get(why, "withdrawn")).text(stored.language), why)


def labels_for(context: Context, thread: Thread, stored: StoredDiagnosis) -> Iterator[Action]:
    """Only labels that the bot added are ever removed, and one that a person removed is not added again."""
    labels = context.settings.diagnosis.labels
    wanted = labels.get(stored.verdict) if stored.verdict != "none" and stored.withheld is None else None
    purpose, reason = LABEL, reason_of(stored)
    for entry in context.outbox.entries(thread.number, purpose=LABEL):
        if isinstance(entry.action, AddLabel) and (label := entry.action.label) != wanted:
            yield RemoveLabel(number=thread.number, purpose=purpose, subject=label, label=label, reason=reason)
    removed = [event.name or "" for event in thread.events if event.kind == "unlabeled" and not event.actor.is_bot]
    if wanted and wanted.lower() not in map(str.lower, (*thread.labels, *removed)):
        yield AddLabel(number=thread.number, purpose=purpose, subject=wanted, label=wanted, reason=reason)


def reason_of(stored: StoredDiagnosis) -> str:
    facts = [
        stored.basis and f"matches #{stored.basis}",
        stored.fix_pull and f"fixed by #{stored.fix_pull}",
        stored.first_release and f"released in {stored.first_release}",
        stored.withheld,
    ]
    return "; ".join([f"verdict {stored.verdict}", *(fact for fact in facts if fact)])


def _key(stored: StoredDiagnosis) -> tuple[str, str]:
    return REQUESTED if stored.on_request else COMMENT, str(stored.comment_id or "")


def _comment(stored: StoredDiagnosis, body: str, reason: str) -> PostComment:
    purpose, subject = _key(stored)
    return PostComment(number=stored.number, purpose=purpose, subject=subject, body=body, reason=reason)
