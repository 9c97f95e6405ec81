"""`bisect`, and its answers `good`, `bad`, `skip` and `undo`. The state is in the bisection's own comment."""

from functools import partial

from bot.behaviours.commands.arguments import NEWEST
from bot.behaviours.commands.call import Call, Reply
from bot.behaviours.commands.parser import Parsed, parse
from bot.checks.bisect_record import PURPOSE, BisectRecord, Tested
from bot.checks.inquiry import Inquiry
from bot.diagnosis.bisecting import Guide, say, why_not
from bot.diagnosis.command_lines import command_lines
from bot.diagnosis.reports import question_about
from bot.outbox.actions import PostComment
from bot.render.wording import Message, paragraphs
from index.regression.bisection import Answer, Bisection, Contradiction
from index.regression.span import BadRange, Regression

STEPS = ("good", "bad", "skip", "undo")


def start(call: Call, good: str | None = None, bad: str | None = None) -> Reply:
    """A new bisection takes the place of any earlier one."""
    inquiry = _inquiry(call)
    read = inquiry.regression or Regression(None, None)
    if inquiry.knowledge.codebase.history is None:
        return _refuse(call, say("no-history"))
    if not (good or read.good):
        return _refuse(call, say("no-range"))
    try:
        bad = None if bad == NEWEST else bad or read.bad or inquiry.build.stated
        guide = Guide(inquiry, Regression(good or read.good, bad))
    except BadRange as error:
        return _refuse(call, why_not(error))
    record = BisectRecord(started_by=call.comment.id, good=guide.good, bad=guide.bad, untested=guide.untested)
    return Reply("done", actions=(_go_on(call, guide, record, guide.start)[0],))


def _answer(answer: Answer, call: Call, named: str | None = None) -> Reply:
    if (record := _record(call)) is None:
        return _refuse(call, say("not-started"))
    guide = _guide(call, record)
    build = guide.builds.commit(named) if named else _build_meant(call, record)
    if build is None:
        return _refuse(call, say("unknown", good=named) if named else say("which-build", answer=answer))
    standing = _standing(call, guide, record)
    others = [each for each in standing if each.build != build]
    tests = [*others, Tested(comment_id=call.comment.id, build=build, answer=answer)]
    try:
        bisection = guide.after((each.build, each.answer) for each in tests)
    except Contradiction:
        return _refuse(call, _contradiction(guide, others, tests[-1]))
    is_correction = any(each.build == build and each.answer != answer for each in record.tests)
    note = say("replaced", build=guide.name(build)) if is_correction else None
    return _reply(call, guide, record.model_copy(update={"tests": tests}), bisection, note)


good, bad, skip = (partial(_answer, answer) for answer in ("good", "bad", "skip"))


def undo(call: Call) -> Reply:
    if (record := _record(call)) is None:
        return _refuse(call, say("not-started"))
    guide = _guide(call, record)
    if not (tests := _standing(call, guide, record)):
        return _refuse(call, say("nothing-to-undo"))
    # A run that stopped halfway may hear this command again.
    note = None if record.proposed_after == call.comment.id else say("taken-back", build=guide.name(tests.pop().build))
    bisection = guide.after((each.build, each.answer) for each in tests)
    return _reply(call, guide, record.model_copy(update={"tests": tests}), bisection, note)


def _inquiry(call: Call) -> Inquiry:
    context = call.context
    return context.diagnose(question_about(context.knowledge, call.thread)).inquiry


def _guide(call: Call, record: BisectRecord) -> Guide:
    return Guide(_inquiry(call), Regression(record.good, record.bad), record.untested)


def _record(call: Call) -> BisectRecord | None:
    """Return the latest bisection, unless its comment was deleted."""
    entries = call.context.outbox.entries(call.thread.number, purpose=PURPOSE)
    latest = max(entries, key=lambda entry: int(entry.action.subject), default=None)
    return BisectRecord.read(latest.action.body) if latest and isinstance(latest.action, PostComment) else None


def _standing(call: Call, guide: Guide, record: BisectRecord) -> list[Tested]:
    """An answer lasts as long as its line does."""
    bodies, name = {each.id: each.body for each in call.thread.visible_comments}, call.context.repository.name

    def is_still_said(test: Tested) -> bool:
        given = (parse(line, name) for line in command_lines(bodies.get(test.comment_id, "")))
        same = (each for each in given if isinstance(each, Parsed) and each.command.name == test.answer)
        return any(all(guide.builds.commit(named) == test.build for named in each.arguments) for each in same)

    return list(filter(is_still_said, record.tests))


def _build_meant(call: Call, record: BisectRecord) -> str | None:
    """An edited answer is still about its own build. A new one is about the proposal, if that was there to be read."""
    if own := [each.build for each in record.tests if each.comment_id == call.comment.id]:
        return own[-1]
    posted = (entry.github_id or 0 for entry in call.context.outbox.entries(call.thread.number))
    return record.proposed if any(record.proposed_after < each < call.comment.id for each in posted) else None


def _contradiction(guide: Guide, others: list[Tested], test: Tested) -> Message:
    """Name the one answer, or the end of the range, that the new answer does not fit with."""
    end: tuple[str, Answer] = (guide.good, "good") if test.answer == "bad" else (guide.bad, "bad")
    said = {"build": guide.name(test.build), "answer": test.answer}
    for build, answer in [end, *((each.build, each.answer) for each in reversed(others))]:
        try:
            guide.after([(build, answer), (test.build, test.answer)])
        except Contradiction:
            return say("contradiction", **said, other=guide.name(build), other_answer=answer)
    return say("contradicts-all", **said)


def _reply(call: Call, guide: Guide, record: BisectRecord, bisection: Bisection, note: Message | None) -> Reply:
    """An edit notifies nobody, so each answer gets a reply too."""
    state, step = _go_on(call, guide, record, bisection)
    return Reply("answered", paragraphs([note, *step], call.language), (state,))


def _go_on(call: Call, guide: Guide, record: BisectRecord, bisection: Bisection) -> tuple[PostComment, list[Message]]:
    """Return the comment with the whole state, and the part of it that says what comes next."""
    proposed, found = guide.next_build(bisection), bisection.found
    record = record.model_copy(
        update={"proposed": proposed, "proposed_after": call.comment.id, "found": found and found.sha}
    )
    step = [*guide.proposal(bisection, proposed), say("how-to-answer")] if proposed else [guide.ending(bisection)]
    if found:
        step.append(say("to-record", change=f"#{found.pull}" if found.pull else found.sha[:12]))
    rows = [say("row", build=guide.name(each.build), answer=each.answer) for each in record.tests]
    heading = say("state", good=guide.name(record.good), bad=guide.name(record.bad))
    body = paragraphs(
        [heading, say("tests", rows=rows) if rows else None, *step, say("footer"), record.line], call.language
    )
    key = {"purpose": PURPOSE, "subject": str(record.started_by), "reason": "/fixtrail bisect"}
    return PostComment(number=call.thread.number, body=body, **key), step


def _refuse(call: Call, why: Message) -> Reply:
    return Reply("refused", why.text(call.language))
