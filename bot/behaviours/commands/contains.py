"""`contains`: which releases have a change, and whether one build does."""

from itertools import groupby

from bot.behaviours.commands.call import Call, Reply
from bot.behaviours.commands.named_change import change_named, name_of
from bot.behaviours.follow.requested import requested_in
from bot.checks.question import read_question
from bot.diagnosis.reports import with_attached_logs
from bot.render.evidence import each_told, how_checked, name_of_build, told
from bot.render.wording import Message, Wording, paragraphs
from index.code.codebase import Codebase
from index.code.evidence import name_of_code
from index.code.facts import Build, Containment, ContainsAnswer, Fix, FixStatus
from index.code.versions import release_order

MAX_RELEASES = 100
"""Counted from the first that has the change. One with no tag costs a look into its wheel."""
_say = Wording(__name__)


def which_releases(call: Call, change: str, version: str | None = None) -> Reply:
    named = change_named(call, change)
    if isinstance(named, Reply):
        return named
    name, codebase = name_of(named.fix), call.context.knowledge.codebase
    if named.is_open:
        return call.answer("not-merged", what=name)
    status = codebase.status(named.fix)
    build = codebase.build_of(version) if version else _reported_build(call) if call.thread.kind == "issue" else Build()
    running, found = name_of_build(build), codebase.contains(named.fix, build)
    is_plain_release = bool(build.releases) and not build.stretches and not build.frames_checked
    steps = [*(() if is_plain_release else build.evidence), *found.evidence] if running else []
    first = _say("first-released", what=name, release=status.first_release) if status.first_release else None
    parts = [
        _answer(name, running, found, is_reported=version is None) if running else first,
        _by_release(codebase, named.fix, status) or _progress(name, status),
        _say("reverted", what=name) if status.reverted else None,
        how_checked(each_told(steps)),
    ]
    return Reply("answered", paragraphs(parts, call.language))


def _answer(what: str, running: Message | str, found: Containment, *, is_reported: bool) -> Message:
    build = _say("reported-build" if is_reported else "named-build", running=running)
    nearest = _say("nearest", release=found.recommended) if found.recommended else None
    return _say(f"build-{found.answer}", build=build, what=what, nearest=nearest)


def _progress(what: str, status: FixStatus) -> Message | None:
    """For a change that no release has."""
    if status.merged is False and status.reverted:
        return None
    return _say({True: "unreleased", False: "nowhere", None: "no-history"}[status.merged], what=what)


def _reported_build(call: Call) -> Build:
    context, knowledge = call.context, call.context.knowledge
    question = requested_in(context, call.thread, call.comment).reported.question
    question = with_attached_logs(question, context.workspace.settings)
    return knowledge.codebase.identify(read_question(question, knowledge.package))


def _releases_from(codebase: Codebase, first: str | None) -> list[str]:
    """No lower version has the change. Release candidates would only lengthen the list."""
    if first is None:
        return []
    later = [each.version for each in codebase.releases() if release_order(each.version) > release_order(first)]
    return [first, *(version for version in later if not release_order(version).is_prerelease)]


def _by_release(codebase: Codebase, fix: Fix, status: FixStatus) -> Message | None:
    """Each release is checked, since a backport or a revert leaves gaps. Neighbours with one answer are joined."""
    later = _releases_from(codebase, status.first_release)
    spans: dict[ContainsAnswer, list[Message]] = {"contains": [], "lacks": [], "unknown": []}
    for answer, run in groupby(
        later[:MAX_RELEASES], lambda each: codebase.contains(fix, codebase.build_of(each)).answer
    ):
        spans[answer].append(told(name_of_code(list(run))))
    lines = [_say(f"releases-{answer}", spans=found) for answer, found in spans.items() if found]
    if unchecked := len(later[MAX_RELEASES:]):
        lines.append(_say("unchecked", count=unchecked))
    return _say("list", lines=lines) if spans["contains"] else None
