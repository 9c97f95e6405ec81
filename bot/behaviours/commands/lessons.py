"""`fixed-by`, `caused-by` and `duplicate`, with which maintainers teach the index."""

from bot.behaviours.commands.arguments import number_in
from bot.behaviours.commands.call import Call, Reply
from bot.behaviours.commands.named_change import change_named, name_of
from bot.behaviours.commands.parser import Parsed, parse
from bot.behaviours.context import Context
from bot.checks.question import read_question
from bot.checks.regression import in_words
from bot.diagnosis.command_lines import command_lines
from bot.diagnosis.reports import question_about
from bot.jobs import tasks
from index.code.facts import Fix
from index.code.versions import version_of
from index.regression.affected import affected_by
from index.threads.model import Thread
from index.threads.named_fixes import fix_spelled

LESSONS = ("fixed-by", "caused-by", "duplicate")


def fixed_by(call: Call, subject: str) -> Reply:
    packages, fix = call.context.knowledge.packages, fix_spelled(subject)
    if fix.repository:
        return _learn(call, "fixed-by", subject, _how_far_upstream(call, fix, subject))
    if version := version_of(fix.version or ""):
        codebase = packages.named(fix.package)
        releases = [version_of(release.version) for release in codebase.releases()]
        is_plausible = version in releases or (codebase.is_dependency and not releases)
        spelled = f"{fix.package} {fix.version}" if fix.package else subject
        reply = call.say("learned-version" if is_plausible else "learned-unknown-version", version=spelled)
        return _learn(call, "fixed-by", subject, reply)
    found = change_named(call, subject)
    if isinstance(found, Reply):
        return found
    return _learn(call, "fixed-by", subject, _how_far(call, found.fix, is_open=found.is_open))


def caused_by(call: Call, subject: str) -> Reply:
    found = change_named(call, subject)
    if isinstance(found, Reply):
        return found
    if (affected := affected_by(call.context.knowledge, found.fix, call.thread.number)) is None:
        return call.refuse("cause-not-merged", what=name_of(found.fix))
    releases = in_words(affected).text(call.language)
    call.correct("caused-by", subject)
    call.context.jobs.add(tasks.REVISIT, call.context.repository.github_id)
    return call.answer("learned-cause", what=affected.cause, releases=releases, last_good=affected.last_good)


def duplicate(call: Call, subject: str) -> Reply:
    original = call.look_up(number_in(subject) or 0)
    if original is None:
        return call.refuse("no-such-thread", what=subject)
    if original.kind == "pull":
        return call.refuse("not-an-issue", what=subject)
    ending = call.context.knowledge.resolution(original.number)
    if call.thread.number in (original.number, *((ending.number, *ending.duplicates) if ending else ())):
        return call.refuse("own-number" if original.number == call.thread.number else "circular", what=subject)
    return _learn(call, "duplicate", subject, None)


def take_back(context: Context, thread: Thread) -> None:
    """Forget each command whose line is gone, so that a slip can be mended by editing or deleting its comment."""
    bodies = {comment.id: comment.body for comment in thread.visible_comments}
    for each in context.knowledge.corrections.about(thread.number):
        parsed = [parse(line, context.repository.name) for line in command_lines(bodies.get(each.comment_id or 0, ""))]
        standing = [
            given.arguments for given in parsed if isinstance(given, Parsed) and given.command.name == each.kind
        ]
        if each.comment_id and not ((each.subject,) in map(tuple, standing) if each.kind in LESSONS else standing):
            context.knowledge.corrections.remove(each)
            context.jobs.add(tasks.REVISIT, context.repository.github_id)


def _how_far(call: Call, fix: Fix, *, is_open: bool) -> str:
    status = call.context.knowledge.packages.status(fix)
    stages = {
        "reverted": status.reverted,
        "open": is_open,
        "released": status.first_release,
        "merged": status.merged,
        "fix": status.merged is None,
    }
    stage = next((stage for stage, is_reached in stages.items() if is_reached), "elsewhere")
    return call.say(f"learned-{stage}", what=name_of(fix), release=status.first_release)


def _how_far_upstream(call: Call, fix: Fix, what: str) -> str:
    codebase = call.context.knowledge.packages.in_repository(fix.repository or "")
    if codebase is None:
        return call.say("learned-unseen", what=what)
    status = codebase.status(fix)
    stage = "released" if status.first_release else "merged" if status.merged else "elsewhere"
    return call.say(f"learned-{stage}", what=what, release=f"{codebase.package} {status.first_release}")


def _learn(call: Call, kind: str, subject: str, reply: str | None) -> Reply:
    context = call.context
    call.correct(kind, subject)
    # Other issues' diagnoses may rest on this one.
    context.jobs.add(tasks.REVISIT, context.repository.github_id)
    failure = read_question(question_about(context.knowledge, call.thread), context.knowledge.package).failure
    if failure is None or failure.is_wrapper:
        reply = "\n\n".join([reply or call.say("noted"), call.say("nothing-to-match")])
    return Reply("answered", reply) if reply else Reply("done")
