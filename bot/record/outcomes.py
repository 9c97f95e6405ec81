"""Decides whether a comment was right, from people's marks and from how its thread went on."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from bot.record.case import COMMENTS_ON_TOPIC, Case, is_cured, is_reply
from index.code.facts import Fix
from index.code.versions import version_of
from index.threads.conversation import Remark
from index.threads.model import Correction
from index.threads.references import find_references, plain_links
from index.threads.resolution import NamedFix, Source
from index.threads.rule_files import Phrases
from index.threads.speech import own_words

Result = Literal["right", "wrong", "undecided"]
PHRASES = Phrases(__package__)
_SAME_REMEDY, _OTHER_REMEDY = 0.15, 0.05


@dataclass(frozen=True, slots=True)
class Outcome:
    result: Result
    why: str
    """Our own words, in which `#12` is a thread. They quote nobody."""
    at: datetime | None = None
    comment_id: int | None = None
    """The comment that shows it."""
    mark: Correction | None = None


def outcome_of(case: Case) -> Outcome:
    """Return what the first rule that applies decides. The ending speaks only of the issue's own report."""
    rules = _ABOUT_THE_COMMENT if case.comment.report_id else (*_ABOUT_THE_COMMENT, *_ABOUT_THE_ENDING)
    if decided := next(filter(None, (rule(case) for rule in rules)), None):
        return decided
    if not case.remarks and case.thread.state == "open":
        return Outcome("undecided", "Nobody has answered yet.")
    return Outcome("undecided", "fixtrail cannot tell from the thread.")


def _marked(case: Case) -> Outcome | None:
    if (mark := case.mark) is None:
        return None
    why = f"{'A maintainer' if mark.by_maintainer else 'The reporter'} marked it {mark.kind}."
    return Outcome("right" if mark.kind == "right" else "wrong", why, mark.created_at, mark.comment_id, mark)


def _rejected(case: Case) -> Outcome | None:
    for at, why in (
        (case.comment.deleted_at, "A maintainer deleted it."),
        (case.comment.disliked_at, "The reporter or a maintainer gave it a thumbs-down."),
    ):
        if at and (case.tracker.moment is None or at <= case.tracker.moment):
            return Outcome("wrong", why, at)
    return None


def _answered_by_reporter(case: Case) -> Outcome | None:
    """Only words straight after the comment count: after anybody else's, they are about that."""
    ours = case.comments.get(case.comment.github_id or 0)
    if ours is None or case.claim.verdict in ("known", "has-fix"):
        return None
    found = None
    for remark in (each for each in case.remarks if each.source.created_at >= ours.created_at):
        if case.said(remark).author.login != case.comment.login:
            break
        if remark.says("still_failing"):
            found = _by(remark, "wrong", "The reporter answered that it still fails.")
        elif remark.says("confirms"):
            # "I solved it by ..." may be another cure, which the later rules compare.
            found = None if remark.says("solved_it") else _by(remark, "right", "The reporter answered that it worked.")
    return found


def _fixed(case: Case) -> Outcome | None:
    claim = case.claim
    changes = [named for named in case.fixes if named.is_change and named.is_vouched_for]
    same = next((named for named in case.fixes if _is_same_fix(case, named.fix)), None)
    if claim.verdict == "has-fix":
        is_another = changes and not same
        return _by(changes[0], "right", f"It took another fix, {name_of(changes[0].fix)}.") if is_another else None
    if same:
        return _by(same, "right", f"The thread names the same fix, {name_of(same.fix)}.")
    if not (case.offers_fix or claim.verdict == "known"):
        return None
    cited = case.tracker.bug_of(claim.cited)
    if shared := next((named for named in case.fixes if cited & {*named.fix.pulls}), None):
        return _by(shared, "right", f"One change, {name_of(shared.fix)}, fixed this issue and the one that it cites.")
    if case.offers_fix and changes:
        return _by(changes[0], "wrong", f"It took another fix, {name_of(changes[0].fix)}.")
    return None


def _is_same_fix(case: Case, fix: Fix) -> bool:
    claim = case.claim
    commits = (*fix.commits, *(commit for _, commit in fix.merge_commits))
    if set(fix.pulls) & set(claim.pulls) or any((claim.commit or "").startswith(commit) for commit in commits):
        return True
    is_only_a_version = not (fix.pulls or fix.commits) and fix.version and claim.release
    return bool(is_only_a_version) and version_of(fix.version or "") == version_of(claim.release or "")


def _upgraded(case: Case) -> Outcome | None:
    tried = [
        each for each in case.remarks if each.by_reporter and each.says("upgraded") and _is_about_upgrade(case, each)
    ]
    if not (case.offers_fix and tried):
        return None
    if is_cured(tried[-1]):
        return _by(tried[-1], "right", "The reporter upgraded, and it worked.")
    has_failed = tried[-1].says("still_failing") and not any(is_cured(r) for r in case.remarks if r.by_reporter)
    if has_failed and case.rule.means_upgrade:
        return _by(tried[-1], "wrong", "The reporter upgraded, and it still fails.")
    return None


def _is_about_upgrade(case: Case, remark: Remark) -> bool:
    """Whether it is the project that they upgraded, and not a driver or a library."""
    words = " ".join(case.sentences(remark))
    return any(word in words for word in ("§", "latest", "master", "最新", case.claim.release or "§"))


def _linked(case: Case) -> Outcome | None:
    """Two issues of one bug are the same answer."""
    if case.claim.verdict == "has-fix" or not (cited := set(case.claim.cited) - {case.thread.number}):
        return None
    ending, bug = case.tracker.ending(case.thread.number), case.tracker.bug_of(cited)
    pointers = [(remark.source, _links_in(case, remark)) for remark in case.remarks if _may_point(case, remark)]
    if ending and ending.duplicate_of and ending.source:
        pointers.insert(0, (ending.source, [ending.duplicate_of]))
    for source, numbers in pointers:
        who = {"maintainer": "A maintainer", "reporter": "The reporter"}.get(source.role, "The thread")
        if same := next((number for number in numbers if number in cited), None):
            return Outcome("right", f"{who} pointed to #{same} too.", source.created_at, source.comment_id)
        if other := next((number for number in numbers if _is_earlier_report_of(case, number, bug)), None):
            why = f"{who} pointed to #{other}, which is the same bug as #{min(cited)}."
            return Outcome("right", why, source.created_at, source.comment_id)
    for number in sorted(cited):
        theirs = case.tracker.ending(number)
        if theirs and theirs.source and theirs.duplicate_of == case.thread.number:
            return Outcome("right", f"#{number} was called a duplicate of this issue.", theirs.source.created_at)
    return None


def _is_earlier_report_of(case: Case, number: int, bug: set[int | str]) -> bool:
    """A later report, or one that only leads back here, has no answer to confirm."""
    tracker, own = case.tracker, case.thread.number
    if number > own or any(each.number == own for each in tracker.with_originals(number)):
        return False
    theirs = tracker.bug_of([number])
    if any(isinstance(each, int) for each in bug & theirs):
        return True
    # The same error, or our own word, is enough only where neither side has a fix that the other lacks.
    has_fix = case.offers_fix or any(ending.fixes for ending in tracker.with_originals(number))
    return not has_fix and bool(bug & (theirs | tracker.cited_on(number)))


def _may_point(case: Case, remark: Remark) -> bool:
    is_doubted = remark.statement.not_duplicate_of or any(
        PHRASES.says("doubts_link", s) for s in case.sentences(remark)
    )
    return (is_reply(remark) or (remark.by_reporter and is_cured(remark))) and not is_doubted


def _links_in(case: Case, remark: Remark) -> list[int]:
    """A link under another owner but the same name is from before the repository moved."""
    name = case.tracker.knowledge.repository.name
    found = find_references(plain_links(own_words(case.said(remark).body)), name)
    own = [each for each in found if (each.foreign or name).split("/")[1].lower() == name.split("/")[1].lower()]
    return [each.number for each in own if each.number and each.number != case.thread.number]


def _same_step(case: Case) -> Outcome | None:
    for remark in filter(is_reply, case.answers) if case.offers_fix else ():
        for sentence in case.sentences(remark):
            if PHRASES.says("says_it_is_fixed", sentence) and not PHRASES.says("denies_fix", sentence):
                return _by(remark, "right", "A maintainer also said that it was already fixed.")
            if PHRASES.says("advises_newer_code", sentence) or PHRASES.says("advises_upgrading_it", sentence):
                return _by(remark, "right", "A maintainer also advised newer code.")
    return None


def _same_cause(case: Case) -> Outcome | None:
    cause = (case.claim.subject or "") if case.claim.check == "environment" else case.claim.check
    if cause not in PHRASES.rules:
        return None
    cures = [
        remark
        for remark in case.remarks[:COMMENTS_ON_TOPIC]
        if any(PHRASES.says("tells_of_cure", each) for each in case.sentences(remark))
    ]
    for remark in (*case.answers, *cures):
        if any(PHRASES.says(cause, each) for each in case.sentences(remark) if not each.endswith("?")):
            who = "A maintainer" if is_reply(remark) else "The reporter" if remark.by_reporter else "Another user"
            return _by(remark, "right", f"{who} named the same cause.")
    return None


def _same_page(case: Case) -> Outcome | None:
    page = case.claim.subject if case.claim.check == "docs" else None
    reply = next((each for each in case.answers if page and page in case.said(each).body), None)
    return _by(reply, "right", "A maintainer pointed to the same page.") if reply and is_reply(reply) else None


def _same_remedy(case: Case) -> Outcome | None:
    if case.claim.verdict == "has-fix" or not case.answers or not (advice := _advice_of(case)):
        return None
    likeness = case.tracker.vocabulary.likeness
    scores = {each.source: max(likeness(text, case.said(each).body) for text in advice) for each in case.answers}
    best = max(case.answers, key=lambda each: scores[each.source])
    if scores[best.source] >= _SAME_REMEDY:
        why = "A maintainer gave the same answer." if is_reply(best) else "The reporter solved it the same way."
        return _by(best, "right", why)
    # What the code proves stays true whatever else helps. A borrowed answer or a blamed set-up does not.
    is_advice = case.claim.verdict in ("answered", "advice") or case.claim.check == "environment"
    if is_advice and scores[best.source] < _OTHER_REMEDY and (cure := _cure_in(case)):
        return Outcome("wrong", "Something else solved it.", cure.created_at, cure.comment_id)
    return None


def _cure_in(case: Case) -> Source | None:
    ending = case.tracker.ending(case.thread.number)
    if ending and ending.ending in ("answered", "workaround"):
        return ending.source
    return next((each.source for each in case.answers if each.by_reporter and each.says("solved_it")), None)


def _advice_of(case: Case) -> list[str]:
    """Return the replies that the comment sends the reporter to, or else its own words."""
    tracker = case.tracker
    if case.claim.check != "earlier-report":
        return [re.split("<details|<sub", case.comment.text)[0]] if case.comment.text else []
    texts = []
    for thread in filter(None, map(tracker.threads.get, [] if case.offers_fix else case.claim.cited)):
        if case.claim.verdict == "known":
            # That report was open, and what it was told since shows whether the two are one.
            texts += [each.body for each in thread.comments[:COMMENTS_ON_TOPIC] if each.author in tracker.maintainers]
        elif (ending := tracker.ending(thread.number)) and (advice := ending.advice):
            texts += [advice.words, *(each.body for each in thread.comments if each.id == advice.source.comment_id)]
    return texts


def _by(shown: Remark | NamedFix, result: Result, why: str) -> Outcome:
    return Outcome(result, why, shown.source.created_at, shown.source.comment_id)


def name_of(fix: Fix) -> str:
    changes = [f"#{number}" for number in fix.pulls] or [commit[:9] for commit in fix.commits]
    return " and ".join(changes) or f"release {fix.version}"


_Rule = Callable[[Case], Outcome | None]
# Each in order of strength: what people said of the comment itself, then what the thread came to without it.
_ABOUT_THE_COMMENT: Sequence[_Rule] = (_marked, _rejected, _answered_by_reporter)
_ABOUT_THE_ENDING: Sequence[_Rule] = (_fixed, _upgraded, _linked, _same_step, _same_cause, _same_page, _same_remedy)
