"""The reasons not to comment, even with a verdict in hand."""

import re
from collections.abc import Collection, Iterable, Sequence

from bot.behaviours.follow.store import StoredDiagnosis
from bot.diagnosis.reports import Reported
from bot.diagnosis.result import Diagnosis
from bot.settings.diagnosis import DiagnosisSettings
from bot.verdicts import VERDICTS
from index.threads.maintainers import Maintainers
from index.threads.model import Correction, Thread
from index.threads.references import find_references
from index.threads.speech import own_words

MAX_CHECKS_PER_ISSUE = 5


def is_muted(corrections: Sequence[Correction]) -> bool:
    switches = [correction.kind for correction in corrections if correction.kind in ("mute", "unmute")]
    return switches[-1:] == ["mute"]


def is_marked_wrong(keys: Collection[str] | None, corrections: Iterable[Correction]) -> bool:
    """Whether somebody rejected the finding with these keys; with None, any finding."""
    return any(each.kind == "wrong" and (keys is None or each.subject in keys) for each in corrections)


def may_ask(settings: DiagnosisSettings, thread: Thread, maintainers: Maintainers) -> bool:
    """Whether the bot may ask for what the issue's report lacks."""
    is_answered = any(each.author in maintainers for each in thread.visible_comments)
    return settings.ask_for_missing and thread.state == "open" and not is_answered


def why_withhold(
    diagnosis: Diagnosis,
    reported: Reported,
    thread: Thread,
    maintainers: Maintainers,
    others: Collection[StoredDiagnosis],
    repository: str,
) -> str | None:
    """Why a first comment would be noise. `others` are the bot's diagnoses for other people on the thread."""
    spoken = [other for other in others if other.verdict != "none" and other.withheld is None]
    answers = [
        c for c in thread.visible_comments if c.author in maintainers and c.author.login != reported.author.login
    ]
    replies = [answer.body for answer in answers if answer.created_at >= reported.first_written]
    if not reported.comment_id and thread.state == "closed":
        return "the issue is closed"
    if sum(other.comment_id != 0 for other in spoken) >= MAX_CHECKS_PER_ISSUE:
        return f"{MAX_CHECKS_PER_ISSUE} other people's builds were checked on this issue already"
    if VERDICTS[diagnosis.verdict].about_their_build:
        return None
    if diagnosis.verdict in ("advice", "explained"):
        return "general advice would add nothing here" if replies or reported.comment_id else None
    if is_told_in(replies, diagnosis, repository):
        return "a maintainer has said so"
    if diagnosis.verdict == "upgrade":
        return None
    if is_told_in(reported.texts, diagnosis, repository):
        return "the reporter has linked it"
    if reported.comment_id:
        is_repeat = any(other.cited & diagnosis.cited for other in spoken)
        is_here = diagnosis.verdict != "need-version" and thread.number in diagnosis.cited
        if is_repeat or is_here or is_told_in([answer.body for answer in answers], diagnosis, repository):
            return "the thread says so already"
    return None


def is_told_in(texts: Iterable[str], diagnosis: Diagnosis, repository: str) -> bool:
    """Whether the texts give the diagnosis's news: its release, or else its fix, or else its issue."""
    words = "\n".join(own_words(text) for text in texts)
    fix = diagnosis.fix
    if fix and fix.first_release:
        return re.search(rf"(?<![\d.]){re.escape(fix.first_release)}(?!\.?\w)", words, re.ASCII) is not None
    references = [reference for reference in find_references(words, repository) if not reference.foreign]
    numbers = {reference.number for reference in references}
    if fix and (fix.pulls or fix.commit):
        names_commit = any(r.commit and (fix.commit or "").startswith(r.commit) for r in references)
        return names_commit or not numbers.isdisjoint(fix.pulls)
    return not numbers.isdisjoint(diagnosis.cited)
