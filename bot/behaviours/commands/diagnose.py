"""`diagnose`: check again. A sure answer goes where the diagnosis belongs, and an unsure one shows its leads."""

from dataclasses import replace

from bot.behaviours.commands import asked
from bot.behaviours.commands.call import Call, Reply
from bot.behaviours.commands.question import asked_about
from bot.behaviours.commands.suggestions import unsure_reply
from bot.behaviours.follow import plan
from bot.behaviours.follow.reports import Reported
from bot.behaviours.follow.restraint import is_marked_wrong
from bot.behaviours.follow.store import DiagnosisStore, StoredDiagnosis
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.result import Diagnosis

REASON = "/fixtrail diagnose"


def check_again(call: Call) -> Reply:
    context = call.context
    if not context.settings.diagnosis.enabled:
        return call.refuse("diagnosis-off")
    about = asked_about(call)
    diagnosis = diagnose(context.knowledge, about.question, context.settings)
    followed = None if call.is_muted or call.thread.locked else about.followed
    store = DiagnosisStore(context.workspace.database, context.repository.id)
    if before := followed and store.get(call.thread.number, followed.comment_id):
        # With no digest it is out of date, and the next handler brings its comment, news and labels up to date.
        store.save(replace(before, sources_digest=""))
    why = _why_not_given(call, diagnosis)
    if diagnosis.comment is None or why:
        return Reply("answered", unsure_reply(call, diagnosis, why=why))
    in_its_place = followed and _in_its_place(call, store, followed, diagnosis)
    return in_its_place or asked.give(call, diagnosis, about.question.author)


def _why_not_given(call: Call, diagnosis: Diagnosis) -> str | None:
    if diagnosis.comment is not None and is_marked_wrong(diagnosis.cited, call.corrections()):
        return "marked-wrong"
    return "same-as-issue" if diagnosis.verdict == "known" and diagnosis.cited == {call.thread.number} else None


def _in_its_place(call: Call, store: DiagnosisStore, reported: Reported, diagnosis: Diagnosis) -> Reply | None:
    """Each report has one comment. None if somebody deleted it."""
    context, number = call.context, call.thread.number
    entry = plan.comment_entry(context, number, reported.comment_id)
    if entry and entry.state == "deleted":
        return None
    blank = _blank(call, reported)
    if store.get(number, reported.comment_id) is None:
        store.save(blank)
    comment = plan.comment_for(context, replace(blank, comment=diagnosis.comment), diagnosis.report.language)
    comment = replace(comment, reason=f"{REASON}; verdict {diagnosis.verdict}")
    if entry is None or entry.github_id is None:
        return Reply("done", actions=(comment,))
    # An edit notifies nobody, so the one who asked is pointed to it.
    is_same = getattr(entry.action, "body", None) == comment.body
    reply = call.say("checked-again", is_same=is_same, url=context.url_of(number, entry.github_id))
    return Reply("answered", reply, (comment,))


def _blank(call: Call, reported: Reported) -> StoredDiagnosis:
    """Stands for a report that the bot passed over, such as an old issue's, and has it followed from now on."""
    return StoredDiagnosis(
        number=call.thread.number,
        comment_id=reported.comment_id,
        login=reported.author.login,
        verdict="none",
        basis=None,
        fix_pull=None,
        first_release=None,
        withheld=None,
        comment=None,
        evidence={},
        question_digest="",
        sources_digest="",
        created_at=call.context.moment,
        updated_at=call.context.moment,
    )
