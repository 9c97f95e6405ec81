"""Tells those who wait of a fix's merge and of its release. An edit would notify nobody, so each is a comment."""

from collections.abc import Iterator

from bot.behaviours.context import Context
from bot.behaviours.follow.decision import MARKED_WRONG
from bot.behaviours.follow.plan import comment_entry
from bot.behaviours.follow.restraint import is_muted, is_told_in
from bot.behaviours.follow.store import StoredDiagnosis
from bot.checks.finding import FoundFix
from bot.diagnosis.result import Diagnosis
from bot.outbox.actions import PostComment
from bot.render.wording import Wording, paragraphs
from bot.verdicts import VERDICTS
from index.code.versions import release_order
from index.threads.model import Thread
from signatures import parse_report

NEWS = "diagnosis-news"

_say = Wording(__name__)


def news_for(
    context: Context, thread: Thread, before: StoredDiagnosis, diagnosis: Diagnosis, *, is_sweep: bool
) -> Iterator[PostComment]:
    """One comment per fix and step, for the whole issue. The original that this report repeats hears of a release."""
    fix = diagnosis.fix
    is_same_problem = not before.cited or not before.cited.isdisjoint(diagnosis.cited)
    has_waited = VERDICTS[before.verdict].waits and is_same_problem
    if fix is None or not (has_waited or is_sweep) or before.withheld == MARKED_WRONG:
        return
    was_promised = before.verdict == "unreleased" and before.withheld is None
    is_merged = diagnosis.verdict == "unreleased" and before.verdict != "unreleased" and before.withheld is None
    is_released = diagnosis.verdict in ("upgrade", "need-version") and fix.first_release is not None
    step, news = "released" if is_released else "merged", {}
    if (
        is_released
        and has_waited
        and _is_new_release(before, fix, diagnosis)
        and (original := _original(context, diagnosis))
    ):
        news[original.number] = _comment(original, diagnosis, fix, step, None)
    if (is_merged or is_released) and (thread.state == "open" or was_promised):
        entry = comment_entry(context, before)
        url = context.url_of(thread.number, entry.github_id) if entry and entry.github_id else None
        news[thread.number] = _comment(thread, diagnosis, fix, step, url)
    yield from (each for each in news.values() if not context.outbox.get(each.number, NEWS, each.subject))


def _is_new_release(before: StoredDiagnosis, fix: FoundFix, diagnosis: Diagnosis) -> bool:
    """False where somebody has only now named a fix that was released all along."""
    last = before.horizon.releases.get(fix.package or diagnosis.package or "") if before.horizon else None
    return before.verdict == "unreleased" or bool(last and release_order(fix.first_release or "") > release_order(last))


def _original(context: Context, diagnosis: Diagnosis) -> Thread | None:
    """The issue whose fix this is, unless the bot must not speak there, or its readers know already."""
    knowledge, resolution = context.knowledge, diagnosis.headline.resolution if diagnosis.headline else None
    original = knowledge.threads.get(resolution.number) if resolution else None
    if original is None or original.locked or is_muted(knowledge.corrections.about(original.number)):
        return None
    maintainers = knowledge.maintainers()
    answers = [comment.body for comment in original.visible_comments if comment.author in maintainers]
    is_unwanted = context.outbox.entries(original.number, state="deleted")
    return None if is_unwanted or is_told_in(answers, diagnosis, context.repository.name) else original


def _comment(thread: Thread, diagnosis: Diagnosis, fix: FoundFix, step: str, diagnosis_url: str | None) -> PostComment:
    name = ", ".join([*(f"#{pull}" for pull in fix.pulls), *fix.upstream]) or (fix.commit or "")[:10]
    news = _say(
        step,
        package=fix.package or diagnosis.package,
        release=fix.first_release,
        fix=_say("bracketed", fix=name) if name else None,
        above=_say(f"{step}-above", url=diagnosis_url) if diagnosis_url else None,
    )
    is_theirs = thread.number == diagnosis.inquiry.question.number
    language = (diagnosis.report if is_theirs else parse_report(thread.body, thread.title)).language
    body, reason = paragraphs([news, _say("automated")], language), f"the fix was {step}"
    return PostComment(number=thread.number, purpose=NEWS, subject=f"{step} {name}", body=body, reason=reason)
