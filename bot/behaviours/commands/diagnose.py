"""`diagnose`: check again. A sure answer goes where the diagnosis belongs, and each comes with the card."""

from bot.behaviours.commands.call import Call, Reply
from bot.behaviours.follow import plan
from bot.behaviours.follow.issue import Follower
from bot.behaviours.follow.requested import requested_in
from bot.behaviours.follow.restraint import is_marked_wrong
from bot.behaviours.links import card_for_github
from bot.diagnosis.card.leads import leads_of
from bot.diagnosis.card.text import folded
from bot.diagnosis.result import Diagnosis
from bot.render.wording import Wording, paragraphs

_say = Wording(__name__)


def check_again(call: Call) -> Reply:
    context, number = call.context, call.thread.number
    if not context.settings.diagnosis.enabled:
        return call.refuse("diagnosis-off")
    requested, follower = requested_in(context, call.thread, call.comment), Follower(context, call.thread)
    reported = requested.reported
    diagnosis = follower.diagnose(reported)
    is_followed = requested.is_followed and not call.is_muted and not call.thread.locked
    before = follower.store.get(number, reported.comment_id) if is_followed else None
    why, card = _why_not_given(call, diagnosis), card_for_github(diagnosis, call.language)
    if diagnosis.comment is None or why:
        if before:
            follower.update(reported, diagnosis, "event")
        return Reply("answered", paragraphs([_say(why or _why_unsure(diagnosis)), card], call.language))
    entry = plan.comment_entry(context, before) if before else None
    # Each report has one comment. Where somebody deleted it, the answer gets a comment of its own.
    is_apart = not is_followed or (entry is not None and entry.state == "deleted")
    is_first, card = is_apart or entry is None or entry.github_id is None, folded(card, call.language)
    requested_by = call.comment.id if is_apart else None
    stored = follower.update(reported, diagnosis, "command", requested_by=requested_by, card=card if is_first else None)
    if is_first or entry is None:
        return Reply("done")
    # An edit notifies nobody, so the one who asked is pointed to it.
    is_same = before is not None and before.withheld is None and before.comment == stored.comment
    pointer = call.say("still-holds" if is_same else "updated", url=context.url_of(number, entry.github_id))
    return Reply("answered", f"{pointer}\n\n{card}")


def _why_unsure(diagnosis: Diagnosis) -> str:
    failure = diagnosis.report.failure
    if failure is None or failure.is_wrapper:
        return "wrapper" if failure else "no-error"
    return "unsure" if leads_of(diagnosis) else "nothing-like-it"


def _why_not_given(call: Call, diagnosis: Diagnosis) -> str | None:
    if diagnosis.comment is not None and is_marked_wrong(diagnosis.keys, call.corrections()):
        return "marked-wrong"
    return "same-as-issue" if diagnosis.verdict == "known" and diagnosis.cited == {call.thread.number} else None
