"""The stored hashes that show, without diagnosing again, that a report or a diagnosis's sources have changed.

What is hashed is part of the stored format: any change to it makes every stored diagnosis look outdated.
"""

import hashlib
from collections.abc import Collection
from datetime import datetime

from bot.checks.question import Question
from bot.verdicts import Verdict
from index.code.facts import Fix, FixStatus
from index.knowledge import Knowledge
from index.threads.model import Correction
from index.threads.resolution import NamedFix, Resolution, Source

# The name and the fields under which each class is hashed, whatever it is called or gains later.
_HASHED: dict[type, tuple[str, str]] = {
    Question: ("Question", "title body number comment_id additions author"),
    Correction: ("Correction", "number kind subject actor by_maintainer created_at comment_id"),
    Resolution: (
        "Resolution",
        "number ending source fixes duplicate_of upstream workaround has_clear_answer duplicates",
    ),
    NamedFix: ("NamedFix", "fix source confirmed"),
    Source: ("Source", "role created_at comment_id"),
    Fix: ("Fix", "pulls commits merge_commits version"),
    FixStatus: ("FixStatus", "merged commit first_release source reverted"),
}


def question_hash(question: Question) -> str:
    """An attachment never changes, so its link stands for it."""
    return hash_of(question)


def sources_hash(
    knowledge: Knowledge, number: int, verdict: Verdict, cited: Collection[int], package: str | None = None
) -> str:
    """Changes when a cited thread ends differently, merges or goes, a person corrects it, or an awaited fix ships."""
    facts: list[object] = [knowledge.corrections.about(number)]
    for thread in knowledge.threads.each(sorted(cited)):
        facts += [thread.number, thread.state, thread.merge_commit, knowledge.corrections.about(thread.number)]
        if thread.kind == "issue" and (resolution := knowledge.resolution(thread.number)):
            # Git may show a merge some time after the thread tells of it.
            facts += [resolution, [knowledge.packages.status(named.fix) for named in resolution.fixes]]
            facts += [[each, knowledge.packages.status(each.fix)] for each in resolution.foreign_fixes]
    if verdict == "unreleased":
        facts.append([release.version for release in knowledge.packages.named(package).releases()])
    return hash_of(facts)


def hash_of(value: object) -> str:
    return hashlib.sha256(_spelled(value).encode()).hexdigest()


def _spelled(value: object) -> str:
    if value is None or isinstance(value, str | int | datetime):
        return repr(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_spelled, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_spelled, value))}{',' if len(value) == 1 else ''})"
    name, fields = _HASHED[type(value)]
    return f"{name}({', '.join(f'{field}={_spelled(getattr(value, field))}' for field in fields.split())})"
