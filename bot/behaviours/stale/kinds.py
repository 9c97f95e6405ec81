"""Tells a bug report from a feature request or a question."""

from bot.behaviours.stale.moves import says
from bot.settings.stale import IssueKind
from index.threads.labels import label_means
from index.threads.model import Thread
from index.threads.speech import own_words
from signatures import parse_report

_OPENING_CHARACTERS = 300
_KINDS: tuple[IssueKind, ...] = ("bug", "feature", "question")


def kind_of(thread: Thread) -> IssueKind:
    """The issue's type and labels come before its wording. In doubt it is a bug report: losing one costs the most."""
    title = thread.title.lower()
    if typed := next((kind for kind in _KINDS if label_means(kind, thread.issue_type or "")), None):
        return typed
    if _is_labelled(thread, "bug"):
        return "bug"
    if _is_labelled(thread, "feature") or says("feature_title", title):
        return "feature"
    # People file crashes under the question template too.
    if says("bug_title", title) or parse_report(thread.body, thread.title).failure:
        return "bug"
    if _is_labelled(thread, "question") or says("question_title", title):
        return "question"
    if says("trouble", title):
        return "bug"
    if says("wishes", title) or says("wishes", own_words(thread.body)[:_OPENING_CHARACTERS].lower()):
        return "feature"
    return "question" if says("enquires", title) else "bug"


def _is_labelled(thread: Thread, meaning: str) -> bool:
    return any(label_means(meaning, label) for label in thread.labels)
