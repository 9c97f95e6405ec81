"""Decides how one thread ended, from its comments and events."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import dropwhile, takewhile

from index.threads.advice import advice_in
from index.threads.conversation import Remark
from index.threads.labels import label_means
from index.threads.model import Thread
from index.threads.named_fixes import Surroundings, named_fixes
from index.threads.resolution import NamedFix, Resolution, Source

# Shorter than this, a comment is a greeting or a nudge, not an answer to link to.
_SHORTEST_ANSWER = 40
_COMMENTS_ON_TOPIC = 8
_CLOSING_WORDS = timedelta(hours=1)


def linked_numbers(thread: Thread, said: Sequence[Remark]) -> set[int]:
    """The other threads that `how_it_ended` wants to see."""
    statements = [remark.statement for remark in said]
    fixes = [fix for each in statements for fix in (*each.fixes, *each.suggested_fixes, *each.doubted_fixes)]
    numbers = {number for fix in fixes if not fix.repository for number in fix.pulls}
    numbers |= {remark.statement.duplicate_of for remark in said if remark.statement.duplicate_of}
    numbers |= {number for remark in _pointing_to_original(thread, said) for number in remark.statement.links}
    return numbers | {event.number for event in thread.events if event.number}


def how_it_ended(thread: Thread, said: Sequence[Remark], around: Surroundings) -> Resolution:
    found = _ending(thread, said, around)
    return replace(found, advice=advice_in(thread, said, found.source if found.has_clear_answer else None))


def _ending(thread: Thread, said: Sequence[Remark], around: Surroundings) -> Resolution:
    timed_out = _timed_out(thread, said)
    named = named_fixes(thread, said, around, timed_out)
    fixes, foreign = (tuple(each for each in named if each.is_foreign == kind) for kind in (False, True))
    on_topic = _on_topic(said)
    workaround = next((remark.source for remark in _by_credit(on_topic) if remark.says("workaround")), None)
    found = Resolution(thread.number, "open", fixes=fixes, foreign_fixes=foreign, workaround=workaround)
    if fix := next((fix for fix in fixes if _may_have_merged(fix, around)), None):
        return replace(found, ending="fixed", source=fix.source)
    if duplicate := _duplicate(thread, said, around):
        original, source = duplicate
        is_guess = any(remark.source == source and remark.statement.is_duplicate_guessed for remark in said)
        if thread.state == "closed" or not is_guess:
            return replace(found, ending="duplicate", duplicate_of=original, source=source, is_guess=is_guess)
    if thread.state == "open":
        return found
    found = _without_code_change(found, thread, said, timed_out)
    return replace(found, has_clear_answer=found.source == _accepted_answer(said) and _is_clear(found, on_topic))


def _on_topic(said: Sequence[Remark]) -> Sequence[Remark]:
    """Once the reporter pastes another error, or a thread runs long, replies may be about something else."""
    early = said[:_COMMENTS_ON_TOPIC]
    turns = (n for n, r in enumerate(early) if r.by_reporter and r.statement.shows_error and not r.says("solved_it"))
    return early[: next(turns, None)]


def _is_clear(found: Resolution, on_topic: Sequence[Remark]) -> bool:
    """Whether the comment that the ending rests on tells a reader of the same problem what to do."""
    answer = next((remark for remark in on_topic if remark.source == found.source), None)
    if answer is None or found.ending not in ("answered", "workaround"):
        return False
    explains = answer.says("solved_it") and answer.statement.length >= 2 * _SHORTEST_ANSWER
    return explains or answer.says("advises") or answer.says("workaround")


def _without_code_change(found: Resolution, thread: Thread, said: Sequence[Remark], timed_out: bool) -> Resolution:
    closing = Source("event", thread.closed_at or thread.created_at)
    upstream = next((r for r in reversed(said) if r.statement.upstream and r.is_trusted), None)
    answer = _accepted_answer(said)
    if upstream and (upstream.source.role == "maintainer" or not answer):
        return replace(found, ending="upstream", source=upstream.source, upstream=upstream.statement.upstream)
    if answer:
        return replace(found, ending="workaround" if answer == found.workaround else "answered", source=answer)
    if refusal := next((r for r in reversed(said) if r.source.role == "maintainer" and r.says("declines")), None):
        return replace(found, ending="declined", source=refusal.source)
    if timed_out:
        return replace(found, ending="timed-out", source=closing)
    if thread.state_reason == "not_planned" or any(label_means("declined", label) for label in thread.labels):
        return replace(found, ending="declined", source=closing)
    if found.workaround:
        return replace(found, ending="workaround", source=found.workaround)
    return replace(found, ending="closed", source=closing)


def _may_have_merged(named: NamedFix, around: Surroundings) -> bool:
    return all(pull.merged_at for number in named.fix.pulls if (pull := around.linked.get(number)))


def _timed_out(thread: Thread, said: Sequence[Remark]) -> bool:
    """Stale bots close as `completed` too, so go by who closed it and with what words."""
    if thread.state == "open":
        return False
    closing = next((event for event in reversed(thread.events) if event.kind == "closed"), None)
    if closing and (closing.commit or closing.number):
        return False
    if closing and closing.actor.is_bot:
        return True
    closed_at = thread.closed_at or thread.created_at
    parting = [comment for comment in thread.comments if abs(comment.created_at - closed_at) <= _CLOSING_WORDS]
    if closing is None and any(
        c.author.is_bot and "stale" in c.body.lower() + " ".join(thread.labels).lower() for c in parting
    ):
        return True
    return any(remark.says("times_out") for remark in said if remark.source.comment_id in {c.id for c in parting})


def _duplicate(thread: Thread, said: Sequence[Remark], around: Surroundings) -> tuple[int, Source] | None:
    claims = [
        (remark.statement.duplicate_of, remark.source)
        for remark in said
        if remark.statement.duplicate_of and remark.is_trusted
    ]
    for event in thread.events:
        if event.number and (
            event.kind == "marked_as_duplicate" or (event.kind, event.name) == ("closed", "duplicate")
        ):
            claims.append((event.number, Source("event", event.created_at)))
    claims = claims or _linked_original(thread, said, around)
    undone = [event.created_at for event in thread.events if event.kind in ("unmarked_as_duplicate", "reopened")]
    claims = [claim for claim in claims if not any(when > claim[1].created_at for when in undone)]
    denials = [(r.statement.not_duplicate_of, r.source.created_at) for r in said if r.is_trusted]
    claims = [(n, by) for n, by in claims if not any(n == denied and when > by.created_at for denied, when in denials)]
    for correction in around.corrections:
        if correction.kind == "duplicate" and correction.by_maintainer:
            source = Source("maintainer", correction.created_at, correction.comment_id)
            claims.append((int(correction.subject.removeprefix("#")), source))
    is_pull = {number for number, other in around.linked.items() if other.kind == "pull"}
    return next((claim for claim in reversed(claims) if claim[0] != thread.number and claim[0] not in is_pull), None)


def _pointing_to_original(thread: Thread, said: Sequence[Remark]) -> list[Remark]:
    """List the maintainers' comments that may link the original, where the thread is called or labelled a duplicate."""
    replies = [remark for remark in said if remark.source.role == "maintainer"]
    is_labelled = any(label_means("duplicate", label) for label in thread.labels)
    return [remark for remark in replies if remark.says("calls_duplicate")] or (replies if is_labelled else [])


def _linked_original(thread: Thread, said: Sequence[Remark], around: Surroundings) -> list[tuple[int, Source]]:
    """With only a label to go by, two linked issues leave it open which one was meant."""
    links = [
        (number, remark)
        for remark in _pointing_to_original(thread, said)
        for number in remark.statement.links
        if number != thread.number and number in around.linked and around.linked[number].kind == "issue"
    ]
    is_clear = len({number for number, _ in links}) == 1 or any(each.says("calls_duplicate") for _, each in links)
    return [(number, remark.source) for number, remark in links[:1] if is_clear]


def _accepted_answer(said: Sequence[Remark]) -> Source | None:
    """The comment that the reporter said had helped, or their own account of the cause."""
    for position in reversed(range(len(said))):
        remark = said[position]
        if not remark.by_reporter:
            continue
        if remark.says("solved_it") and remark.statement.length >= _SHORTEST_ANSWER:
            return remark.source
        if remark.says("still_failing"):
            return None
        if remark.says("confirms"):
            # "That worked" is about what was said since they last spoke. Of two suggestions, it may mean either.
            replies = takewhile(lambda r: not r.by_reporter, dropwhile(_is_aside, reversed(said[:position])))
            substantial = [reply for reply in replies if _is_substantial(reply)]
            advice = [reply for reply in substantial if reply.says("advises")] or substantial
            return advice[0].source if len(advice) == 1 else None
    return None


def _is_aside(remark: Remark) -> bool:
    """Whether it is a short note of the reporter's, such as "I will try that"."""
    return remark.by_reporter and remark.statement.length < _SHORTEST_ANSWER and not remark.says("still_failing")


def _is_substantial(remark: Remark) -> bool:
    return (
        remark.statement.length >= _SHORTEST_ANSWER
        and not remark.statement.is_question
        and not remark.says("times_out")
    )


def _by_credit(said: Sequence[Remark]) -> list[Remark]:
    return sorted(said, key=lambda remark: ("maintainer", "reporter", "other").index(remark.source.role))
