"""Posts the card on new bug reports and labels them, where the settings ask for either."""

from collections.abc import Iterator

from bot.behaviours.context import Context, IssueEvent
from bot.behaviours.follow.issue import TOO_OLD, Follower
from bot.behaviours.links import card_for_github
from bot.behaviours.stale.kinds import kind_of
from bot.behaviours.stale.traces import last_event
from bot.diagnosis.card.area import own_files
from bot.diagnosis.card.failure import is_reported_late
from bot.diagnosis.card.setup import setup_of
from bot.diagnosis.card.text import folded
from bot.diagnosis.result import Diagnosis
from bot.outbox.actions import Action, AddLabel, PostComment
from bot.settings.triage import TriageSettings
from index.ranking.people import path_matches

CARD = "triage-card"
LABEL = "triage-label"


def triage_thread(context: Context, event: IssueEvent) -> Iterator[Action]:
    """A card follows its report, and what its reporter adds. A label that somebody removed is not added again."""
    settings, thread = context.settings.triage, event.thread
    if settings == TriageSettings() or thread.state != "open" or kind_of(thread) != "bug":
        return
    has_card = context.outbox.get(thread.number, CARD) is not None
    is_new = thread.created_at >= context.installed_at and context.moment - thread.created_at < TOO_OLD
    # Catching up stands in for a lost delivery only while nobody has dealt with the issue.
    people = [comment.author.login for comment in thread.comments if not comment.author.is_bot]
    was_missed = event.kind == "changed" and not has_card and set(people) <= {thread.author.login}
    is_first = event.kind == "opened" or (is_new and (event.kind == "edited" or was_missed))
    is_added_to = event.kind.startswith(("comment", "changed")) and thread.author.login in people[-1:]
    if not (is_first or (has_card and is_added_to)):
        return
    follower = Follower(context, thread)
    if (reported := follower.own_report()) is None:
        return
    diagnosis = follower.diagnose(reported)
    for label, reason in _labels(diagnosis, settings).items() if is_first else ():
        if label.lower() not in map(str.lower, thread.labels) and not last_event(thread, "unlabeled", label):
            yield AddLabel(number=thread.number, purpose=LABEL, subject=label, label=label, reason=reason)
    if settings.card:
        language = diagnosis.report.language
        body = folded(card_for_github(diagnosis, language), language)
        yield PostComment(number=thread.number, purpose=CARD, body=body, reason="the settings ask for a triage card")


def _labels(diagnosis: Diagnosis, settings: TriageSettings) -> dict[str, str]:
    """Each with its reason. Only the innermost file counts: every traceback passes through the entry points."""
    inquiry, checks = diagnosis.inquiry, {finding.check for finding in diagnosis.findings}
    files = [] if is_reported_late(inquiry) else own_files(inquiry)[:1]
    by_path = [label for pattern, label in settings.paths.items() if any(path_matches(pattern, f) for f in files)]
    by_check = {label: f"a finding of the {name} check" for name, label in settings.findings.items() if name in checks}
    by_setup = {each.label: "it names that set-up" for each in setup_of(inquiry).routes(settings.setups) if each.label}
    return dict.fromkeys(by_path, "the crash is in its files") | by_check | by_setup
