"""Diagnoses that answer one comment alone. Like any other, they can be withdrawn, and they keep their promises."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime

import sqlalchemy as sa

from bot.behaviours.commands.call import Call, Reply
from bot.behaviours.commands.question import question_in
from bot.behaviours.context import Context
from bot.behaviours.follow.plan import NEWS
from bot.behaviours.follow.restraint import MARKED_WRONG, is_marked_wrong, is_muted
from bot.behaviours.links import deleted_from, drop_deleted_lines
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.result import Diagnosis, Verdict
from bot.outbox.actions import Action, PostComment
from bot.render.templating import render
from bot.store.tables.commands import asked_diagnoses

PURPOSE = "command-diagnosis"
REPLY_PURPOSE = "command"
ANSWER_WATCH = "watch-answers"


@dataclass(frozen=True, slots=True)
class AskedDiagnosis:
    number: int
    comment_id: int
    login: str
    """Whose report it is."""
    verdict: Verdict
    cited: list[int]
    language: str
    created_at: datetime


def give(call: Call, diagnosis: Diagnosis, reporter: str) -> Reply:
    key = (call.thread.number, call.comment.id, reporter)
    given = AskedDiagnosis(
        *key, diagnosis.verdict, sorted(diagnosis.cited), diagnosis.report.language, call.context.moment
    )
    _save(call.context, given)
    return Reply("done", actions=(_comment(given, diagnosis.comment or "", "/fixtrail diagnose"),))


def on_issue(context: Context, number: int) -> list[AskedDiagnosis]:
    return _select(context, asked_diagnoses.c.number == number)


def withdrawal_of(given: AskedDiagnosis, why: str) -> PostComment:
    body = render(
        "behaviours/follow/templates/withdrawn.md.j2", language=given.language, marked_wrong=why == MARKED_WRONG
    )
    return _comment(given, body, why)


def erase(context: Context, number: int, comment_id: int) -> Iterator[Action]:
    """The diagnosis quotes a failure that the comment no longer shows."""
    for given in on_issue(context, number):
        if given.comment_id == comment_id and given.verdict != "none":
            yield withdrawal_of(given, "the report it answered is gone")
            _save(context, replace(given, verdict="none", cited=[]))


def watch_answers(context: Context) -> Iterator[Action]:
    """An `unreleased` diagnosis promises a comment when a release has the fix, and no answer may quote what is gone."""
    drop_deleted_lines(context, REPLY_PURPOSE)
    with_deletions = {number for number, _ in deleted_from(context.workspace.database, context.repository)}
    for given in _select(context, asked_diagnoses.c.verdict != "none"):
        may_quote_deleted = not with_deletions.isdisjoint(given.cited)
        if may_quote_deleted or (given.verdict == "unreleased" and context.settings.diagnosis.enabled):
            yield from _check_again(context, given, may_quote_deleted)


def _check_again(context: Context, given: AskedDiagnosis, may_quote_deleted: bool) -> Iterator[Action]:
    knowledge = context.knowledge
    thread, corrections = knowledge.threads.get(given.number), knowledge.corrections.about(given.number)
    entry = context.outbox.get(given.number, PURPOSE, str(given.comment_id))
    if thread is None or thread.locked or entry is None or is_marked_wrong(given.cited, corrections):
        return
    is_unposted = entry.state == "deleted" or (entry.state == "shadow" and not context.outbox.shadow)
    comment = next((each for each in thread.comments if each.id == given.comment_id), None)
    if comment is None or is_unposted or (is_muted(corrections) and not may_quote_deleted):
        return
    diagnosis = diagnose(knowledge, question_in(context, thread, comment).question, context.settings)
    if diagnosis.verdict == given.verdict and not may_quote_deleted:
        return
    if diagnosis.comment is None or is_marked_wrong(diagnosis.cited, corrections):
        yield withdrawal_of(given, "no verdict holds any more")
        _save(context, replace(given, verdict="none", cited=[]))
        return
    yield _comment(given, diagnosis.comment, f"verdict {diagnosis.verdict}")
    if given.verdict == "unreleased" and not is_muted(corrections):
        yield from _news(context, given, diagnosis, entry.github_id)
    _save(context, replace(given, verdict=diagnosis.verdict, cited=sorted(diagnosis.cited)))


def _news(context: Context, given: AskedDiagnosis, diagnosis: Diagnosis, answer_id: int | None) -> Iterator[Action]:
    fix = diagnosis.fix
    if fix is None or fix.first_release is None:
        return
    # Under the key that followed diagnoses use, so that the issue hears of one release once.
    name = ", ".join(f"#{pull}" for pull in fix.pulls) or (fix.commit or "")[:10]
    if context.outbox.get(given.number, NEWS, subject := f"released {name}") is None:
        values = {"language": given.language, "package": diagnosis.package, "release": fix.first_release}
        url = context.url_of(given.number, answer_id)
        body = render("behaviours/follow/templates/news.md.j2", fix=name, url=url, **values)
        yield PostComment(number=given.number, purpose=NEWS, subject=subject, body=body, reason="the fix was released")


def _comment(given: AskedDiagnosis, body: str, reason: str) -> PostComment:
    return PostComment(number=given.number, purpose=PURPOSE, subject=str(given.comment_id), body=body, reason=reason)


def _save(context: Context, given: AskedDiagnosis) -> None:
    database, values = context.workspace.database, asdict(given)
    insert = database.insert(asked_diagnoses).values(repository_id=context.repository.id, **values)
    with database.write() as connection:
        connection.execute(insert.on_conflict_do_update(index_elements=list(asked_diagnoses.primary_key), set_=values))


def _select(context: Context, condition: sa.ColumnElement[bool]) -> list[AskedDiagnosis]:
    query = sa.select(*(asked_diagnoses.c[field.name] for field in fields(AskedDiagnosis)))
    query = query.where(asked_diagnoses.c.repository_id == context.repository.id, condition)
    with context.workspace.database.read() as connection:
        return [AskedDiagnosis(*row) for row in connection.execute(query)]
