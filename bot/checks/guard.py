"""`guard`: what the code says about the bare `raise` or `assert` that stopped the program."""

from collections.abc import Iterator

from bot.checks.finding import Finding
from bot.checks.inquiry import Inquiry
from bot.render.evidence import each_told
from bot.render.wording import Wording
from index.crash.guards import read_guard

_say = Wording(__name__)


def guard(inquiry: Inquiry) -> Iterator[Finding]:
    failure, site = inquiry.report.failure, inquiry.failed_at
    found = read_guard(failure, site) if failure and site else None
    if site is None or found is None:
        return
    commit, where = site.tree.commit, f"{site.path}:{site.line}"
    link = inquiry.knowledge.repository.permalink(commit, site.path, *found.lines) if commit else None
    place = _say("linked" if link else "unlinked", where=where, link=link)
    kind = "asserts" if found.asserted else "raises-if" if found.condition else "raises"
    stops = _say(kind, place=place, condition=found.asserted or found.condition)
    note = _say("note", note=found.note) if found.note else None
    yield Finding(
        check="guard",
        verdict="explained",
        text=_say("text", stops=stops, note=note),
        paragraphs=[_say("headline", stops=stops, note=note), _say("avoid") if found.is_rule else None],
        steps=each_told(inquiry.crashed.build.evidence),
        next_step="change" if found.is_rule else None,
        subject=site.path,
    )
