"""Notices, without diagnosing again, that something a diagnosis rests on has moved."""

import hashlib
from collections.abc import Collection

from bot.behaviours.context import Context
from bot.diagnosis.result import Verdict
from index.threads.resolution import Resolution


def sources_digest(context: Context, number: int, verdict: Verdict, cited: Collection[int]) -> str:
    """Changes when a cited thread ends differently, merges or goes, a person corrects it, or an awaited fix ships."""
    knowledge = context.knowledge
    facts: list[object] = [knowledge.corrections.about(number)]
    for thread in knowledge.threads.each(sorted(cited)):
        facts += [thread.number, thread.state, thread.merge_commit, knowledge.corrections.about(thread.number)]
        if thread.kind == "issue" and (resolution := knowledge.resolution(thread.number)):
            facts += [resolution, _state_of_fixes(context, resolution)]
    if verdict == "unreleased":
        facts.append([release.version for release in knowledge.codebase.releases()])
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _state_of_fixes(context: Context, resolution: Resolution) -> list[object]:
    """Git may show a merge some time after the thread tells of it."""
    return [context.knowledge.codebase.status(named.fix) for named in resolution.fixes]
