"""`stock-reply`: the maintainers' own advice for this kind of failure, from the settings."""

from collections.abc import Iterator

from bot.checks.finding import Finding
from bot.checks.inquiry import Inquiry
from bot.render.wording import Wording
from bot.settings.failure_kinds import FAILURE_KINDS, failure_matches

_say = Wording(__name__)


def stock_reply(inquiry: Inquiry) -> Iterator[Finding]:
    failure = inquiry.report.failure
    if failure is None:
        return
    for name, reply in inquiry.settings.replies.items():
        if failure_matches(failure, reply.match or FAILURE_KINDS[name]):
            yield Finding(
                check="stock-reply",
                verdict="advice",
                subject=name,
                text=_say("has-reply", name=name),
                paragraphs=[_say("advice"), reply.text],
                reason=f"Nothing matches, and the maintainers have a stock reply for {name}.",
            )
