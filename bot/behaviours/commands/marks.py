"""`right` and `wrong`, which mark a diagnosis in the track record."""

from bot.behaviours.commands.call import Call, Reply
from bot.behaviours.follow import plan
from bot.behaviours.follow.decision import MARKED_WRONG
from bot.behaviours.follow.restraint import is_marked_wrong
from bot.behaviours.follow.store import DiagnosisStore, StoredDiagnosis
from bot.record.store import RecordStore


def approve(call: Call) -> Reply:
    context = call.context
    if not (context.outbox.shadow or RecordStore(context.knowledge).said(["posted"], [call.thread.number])):
        return call.refuse("nothing-to-mark")
    call.correct("right")
    return Reply("done")


def withdraw(call: Call) -> Reply:
    """Withdraw a diagnosis, and record its headline finding so that it does not come back.

    It is about the diagnosis of this person's own report, and from a maintainer who has none, about the latest.
    """
    if call.context.outbox.shadow:
        call.correct("wrong")  # A workflow works out its would-be comment only in a later run.
    corrections = call.corrections()
    earlier = [each for each in corrections if each.comment_id != call.comment.id]
    spoken = sorted(_spoken(call), key=lambda each: each.created_at)
    standing = [each for each in spoken if not is_marked_wrong(each.keys, earlier)]
    theirs = [each for each in standing if each.login == call.login]
    # A maintainer may second the reporter, and so rule the match out.
    candidates = theirs or ((standing or spoken) if call.has_triage else [])
    if not candidates:
        return Reply("done") if len(earlier) < len(corrections) else call.refuse("nothing-to-withdraw")
    for key in candidates[-1].keys:
        call.correct("wrong", key)
    rejected = [each for each in standing if is_marked_wrong(each.keys, call.corrections())]
    return Reply("done", actions=tuple(plan.withdrawal_of(each, MARKED_WRONG) for each in rejected))


def _spoken(call: Call) -> list[StoredDiagnosis]:
    context = call.context
    stored = DiagnosisStore(context.workspace.database, context.repository.id).about(call.thread.number)
    said = [each for each in stored if each.verdict != "none" and each.withheld in (None, MARKED_WRONG)]
    return [each for each in said if plan.comment_state(context, each) != "none"]
