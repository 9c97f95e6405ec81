"""`contains`: which releases have a change, and whether one build does."""

from itertools import groupby

from bot.behaviours.commands.call import Call, Reply
from bot.behaviours.commands.named_change import change_named, name_of
from bot.behaviours.commands.question import asked_about
from bot.behaviours.commands.wording import in_language, name_of_build
from bot.checks.reading import read_question
from index.code import evidence
from index.code.codebase import Codebase
from index.code.facts import Answer, Build, Fix
from index.code.versions import release_order

MAX_RELEASES = 100
"""Counted from the first that has the change. One with no tag costs a look into its wheel."""


def which_releases(call: Call, change: str, version: str | None = None) -> Reply:
    named = change_named(call, change)
    if isinstance(named, Reply):
        return named
    name, codebase = name_of(named.fix), call.context.knowledge.codebase
    if named.is_open:
        return call.answer("not-merged", what=name)
    status = codebase.status(named.fix)
    later = _releases_from(codebase, status.first_release)
    build = codebase.build_of(version) if version else _reported_build(call)
    running = name_of_build(build, call.language)
    found = codebase.contains(named.fix, build)
    is_plain_release = bool(build.releases) and not build.stretches and not build.frames_checked
    checks = [*(() if is_plain_release else build.evidence), *found.evidence] if running else []
    return call.answer(
        "contains",
        what=name,
        status=status,
        found=found,
        running=running,
        is_reported=version is None,
        spans=_spans(call, named.fix, later[:MAX_RELEASES]),
        unchecked=len(later[MAX_RELEASES:]),
        checks=in_language(checks, call.language),
    )


def _reported_build(call: Call) -> Build:
    knowledge = call.context.knowledge
    return knowledge.codebase.identify(read_question(asked_about(call).question, knowledge.package))


def _releases_from(codebase: Codebase, first: str | None) -> list[str]:
    """No lower version has the change. Release candidates would only lengthen the list."""
    if first is None:
        return []
    later = [each.version for each in codebase.releases() if release_order(each.version) > release_order(first)]
    return [first, *(version for version in later if not release_order(version).is_prerelease)]


def _spans(call: Call, fix: Fix, versions: list[str]) -> dict[Answer, list[str]]:
    """Each release is checked, since a backport or a revert leaves gaps. Neighbours with one answer are joined."""
    codebase = call.context.knowledge.codebase
    spans: dict[Answer, list[str]] = {"contains": [], "lacks": [], "unknown": []}
    for answer, run in groupby(versions, lambda version: codebase.contains(fix, codebase.build_of(version)).answer):
        spans[answer] += in_language([evidence.code(list(run))], call.language)
    return spans
