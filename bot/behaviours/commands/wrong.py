"""`wrong`: withdraw a diagnosis, and record what it rested on, so that it does not come back."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

from bot.behaviours.commands import asked
from bot.behaviours.commands.call import Call, Reply
from bot.behaviours.follow import plan
from bot.behaviours.follow.restraint import MARKED_WRONG, is_marked_wrong
from bot.behaviours.follow.store import DiagnosisStore
from bot.outbox.actions import PostComment


@dataclass(frozen=True, slots=True)
class _Spoken:
    login: str
    cited: Collection[int]
    made_at: datetime
    withdrawal: PostComment


def withdraw(call: Call) -> Reply:
    """It is about the diagnosis of this person's own report, and from a maintainer who has none, about the latest."""
    corrections = call.corrections()
    earlier = [each for each in corrections if each.comment_id != call.comment.id]
    spoken = sorted(_spoken(call), key=lambda each: each.made_at)
    standing = [each for each in spoken if not is_marked_wrong(each.cited, earlier)]
    theirs = [each for each in standing if each.login == call.login]
    # A maintainer may second the reporter, and so rule the match out.
    candidates = theirs or ((standing or spoken) if call.has_triage else [])
    if not candidates:
        return Reply("done") if len(earlier) < len(corrections) else call.refuse("nothing-to-withdraw")
    for subject in [f"#{number}" for number in sorted(candidates[-1].cited)] or [""]:
        call.correct("wrong", subject)
    corrections = call.corrections()
    return Reply("done", actions=tuple(s.withdrawal for s in standing if is_marked_wrong(s.cited, corrections)))


def _spoken(call: Call) -> Iterator[_Spoken]:
    context, number = call.context, call.thread.number
    for stored in DiagnosisStore(context.workspace.database, context.repository.id).about(number):
        if stored.verdict != "none" and stored.withheld in (None, MARKED_WRONG):
            withdrawal = plan.withdrawal_of(stored, stored.evidence.get("language", "en"), MARKED_WRONG)
            if _was_posted(call, withdrawal):
                yield _Spoken(stored.login, stored.cited, stored.created_at, withdrawal)
    for given in asked.on_issue(context, number):
        if given.verdict != "none" and _was_posted(call, withdrawal := asked.withdrawal_of(given, MARKED_WRONG)):
            yield _Spoken(given.login, given.cited, given.created_at, withdrawal)


def _was_posted(call: Call, comment: PostComment) -> bool:
    """What was only planned in shadow mode needs no correcting in public."""
    outbox = call.context.outbox
    entry = outbox.get(comment.number, comment.purpose, comment.subject)
    return entry is not None and (entry.state != "shadow" or outbox.shadow)
