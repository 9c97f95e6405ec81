"""Finds what a thread settled: the one comment that tells a reader with the same error what to do."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from index.threads.conversation import Remark
from index.threads.model import Thread
from index.threads.phrases import normalised, says
from index.threads.resolution import Advice, Source, Standing
from index.threads.speech import passages, sentences

# Further down, a thread has mostly drifted to other problems.
_COMMENTS_ON_TOPIC = 12
_REPLIES_ON_TOPIC = 3
_SHORTEST_EXPLANATION = 80
_LONGEST_QUOTE = 450
_LONGEST_THANKS = 200
_LINE_OF_A_BRANCH = re.compile(r"/blob/(?![0-9a-f]{7,40}/)[^\s)]{1,300}#L\d")


def advice_in(thread: Thread, said: Sequence[Remark], confirmed: Source | None) -> Advice | None:
    """`confirmed` is the reply that the reporter said had helped, or their own solution."""
    bodies = {comment.id: comment.body for comment in thread.comments}

    def advice(remark: Remark, standing: Standing) -> Advice | None:
        body = bodies[remark.source.comment_id or 0]
        # A link to a line of a branch soon points at other code.
        return None if _LINE_OF_A_BRANCH.search(body) else Advice(remark.source, standing, excerpt(body))

    if answer := next((remark for remark in said if remark.source == confirmed), None):
        return advice(answer, "own-solution" if answer.by_reporter else "confirmed")
    early = said[:_COMMENTS_ON_TOPIC]
    on_topic = _before_another_error(early)
    unrefuted = [remark for at, remark in enumerate(on_topic) if not _is_refuted(remark, early[at + 1 :])]
    replies = [each for each in on_topic if each.source.role == "maintainer" and not each.by_reporter]
    thanked = [reply for reply, answer in pairwise(early) if _is_thanks(answer)]
    for reply in sorted(replies[:_REPLIES_ON_TOPIC], key=lambda each: each not in thanked):
        instructs = any(map(_instructs, sentences(bodies[reply.source.comment_id or 0])))
        explains = reply.statement.length >= _SHORTEST_EXPLANATION and not reply.statement.is_question
        if reply in unrefuted and (instructs or (explains and reply in thanked)):
            return advice(reply, "confirmed" if reply in thanked else "suggested")
    cure = next((remark for remark in unrefuted if _tells_of_cure(remark, bodies[remark.source.comment_id or 0])), None)
    return advice(cure, "own-solution" if cure.by_reporter else "worked") if cure else None


def excerpt(body: str) -> str:
    """The comment as Markdown without its quotes. Of a long one, the part from its first instruction on."""
    parts = list(_short_parts(body))
    if sum(map(len, parts)) > _LONGEST_QUOTE:
        first = next((at for at, part in enumerate(parts) if any(map(_instructs, sentences(part)))), 0)
        parts = parts[first:]
    kept: list[str] = []
    for part in parts:
        if sum(map(len, [*kept, part])) > _LONGEST_QUOTE:
            break
        kept.append(part)
    return "\n\n".join(kept)


def _short_parts(body: str) -> Iterator[str]:
    """Paragraphs and code blocks. A long paragraph is taken apart into its sentences."""
    for passage in passages(body):
        yield from sentences(passage) or [passage] if len(passage) > _LONGEST_QUOTE else [passage]


def _is_thanks(remark: Remark) -> bool:
    """Whether the reporter says that a reply helped. In a long account, "it worked" is mostly about something else."""
    is_short = remark.statement.length <= _LONGEST_THANKS
    return remark.by_reporter and is_short and remark.says("confirms") and not remark.says("still_failing")


def _instructs(sentence: str) -> bool:
    text = normalised(sentence)
    return says("instructs", text) and not says("no_remedy", text)


def _tells_of_cure(remark: Remark, body: str) -> bool:
    texts = [normalised(sentence) for sentence in sentences(body)]
    is_cure = any(says("cured_by", text) and not says("no_remedy", text) and not says("seeks", text) for text in texts)
    return is_cure and not remark.says("still_failing")


def _before_another_error(said: Sequence[Remark]) -> Sequence[Remark]:
    """The remarks before the reporter pastes a new error, after which replies are about that one."""
    first_reply = next((at for at, remark in enumerate(said) if not remark.by_reporter), len(said))
    pastes = (at for at in range(first_reply, len(said)) if _pastes_new_error(said[at]))
    # "I get the same error again" keeps to the subject.
    return said[: next((at for at in pastes if not said[at].says("still_failing")), None)]


def _pastes_new_error(remark: Remark) -> bool:
    return remark.by_reporter and remark.statement.shows_error and not remark.says("solved_it")


def _is_refuted(remark: Remark, later: Sequence[Remark]) -> bool:
    """Whether the reporter's answer to it, their next two comments, says that it did not help."""
    answers = [each for each in later if each.by_reporter and not remark.by_reporter][:2]
    return any(each.says("still_failing") or _pastes_new_error(each) for each in answers)
