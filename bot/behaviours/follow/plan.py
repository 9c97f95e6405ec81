"""From a new diagnosis and the one before it, to the comment, the news and the labels that follow."""

from collections.abc import Iterator

from bot.behaviours.context import Context
from bot.behaviours.follow.restraint import MARKED_WRONG
from bot.behaviours.follow.store import WAITING_VERDICTS, StoredDiagnosis
from bot.diagnosis.result import Diagnosis
from bot.outbox.actions import Action, AddLabel, PostComment, RemoveLabel
from bot.outbox.outbox import Entry
from bot.render.templating import render
from index.threads.model import Thread

COMMENT = "diagnosis"
"""The outbox purpose of a diagnosis. Its subject is empty for the issue's own report, and else a comment's id."""
NEWS = "diagnosis-news"
LABEL = "diagnosis-label"


def comment_entry(context: Context, number: int, comment_id: int = 0) -> Entry | None:
    return context.outbox.get(number, COMMENT, str(comment_id or ""))


def comment_for(context: Context, stored: StoredDiagnosis, language: str) -> PostComment:
    url = context.url_of(stored.number, stored.comment_id) if stored.comment_id else None
    body = render("behaviours/follow/templates/comment.md.j2", comment=stored.comment, url=url, language=language)
    return _comment(stored, body, reason_of(stored))


def question_for(stored: StoredDiagnosis, body: str) -> PostComment:
    """It takes the diagnosis's place, so that the issue still has one comment once the answer comes."""
    return _comment(stored, body, "the report lacks something that a diagnosis needs")


def withdrawal_of(stored: StoredDiagnosis, language: str, why: str) -> PostComment:
    body = render("behaviours/follow/templates/withdrawn.md.j2", language=language, marked_wrong=why == MARKED_WRONG)
    return _comment(stored, body, why)


def news_for(context: Context, thread: Thread, before: StoredDiagnosis, diagnosis: Diagnosis) -> PostComment | None:
    """An edit notifies nobody, so those who were waiting get a comment: one per fix and step, for the whole issue."""
    fix = diagnosis.fix
    is_same_problem = not before.cited or not before.cited.isdisjoint(diagnosis.cited)
    if fix is None or before.verdict not in WAITING_VERDICTS or not is_same_problem or before.withheld == MARKED_WRONG:
        return None
    was_promised = before.verdict == "unreleased" and before.withheld is None
    is_merged = diagnosis.verdict == "unreleased" and before.verdict == "known" and before.withheld is None
    is_released = diagnosis.verdict in ("upgrade", "need-version") and fix.first_release is not None
    if not (is_merged or is_released) or (thread.state == "closed" and not was_promised):
        return None
    entry = comment_entry(context, before.number, before.comment_id)
    values = {
        "language": diagnosis.report.language,
        "fix": ", ".join(f"#{pull}" for pull in fix.pulls) or (fix.commit or "")[:10],
        "package": diagnosis.package or context.knowledge.package,
        "release": fix.first_release if is_released else None,
        "url": context.url_of(before.number, entry.github_id) if entry and entry.github_id else None,
    }
    step = "released" if is_released else "merged"
    subject = f"{step} {values['fix']}"
    if context.outbox.get(before.number, NEWS, subject):
        return None
    body = render("behaviours/follow/templates/news.md.j2", **values)
    return PostComment(number=before.number, purpose=NEWS, subject=subject, body=body, reason=f"the fix was {step}")


def labels_for(context: Context, thread: Thread, stored: StoredDiagnosis) -> Iterator[Action]:
    """Only labels that the bot added are ever removed, and one that a person removed is not added again."""
    labels = context.settings.diagnosis.labels
    wanted = labels.get(stored.verdict) if stored.verdict != "none" and stored.withheld is None else None
    purpose, reason = LABEL, reason_of(stored)
    for entry in context.outbox.entries(thread.number, purpose=LABEL):
        if isinstance(entry.action, AddLabel) and (label := entry.action.label) != wanted:
            yield RemoveLabel(number=thread.number, purpose=purpose, subject=label, label=label, reason=reason)
    if wanted and wanted.lower() not in map(str.lower, thread.labels):
        yield AddLabel(number=thread.number, purpose=purpose, subject=wanted, label=wanted, reason=reason)


def reason_of(stored: StoredDiagnosis) -> str:
    facts = [
        stored.basis and f"matches #{stored.basis}",
        stored.fix_pull and f"fixed by #{stored.fix_pull}",
        stored.first_release and f"released in {stored.first_release}",
        stored.withheld,
    ]
    return "; ".join([f"verdict {stored.verdict}", *(fact for fact in facts if fact)])


def _comment(stored: StoredDiagnosis, body: str, reason: str) -> PostComment:
    subject = str(stored.comment_id or "")
    return PostComment(number=stored.number, purpose=COMMENT, subject=subject, body=body, reason=reason)
