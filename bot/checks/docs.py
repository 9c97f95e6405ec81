"""`docs`: a section of the repository's docs quotes this error, or asks this question."""

from collections.abc import Iterator

from bot.checks.finding import Finding
from bot.checks.inquiry import Inquiry
from bot.render.wording import Wording
from index.docs.answers import section_asking, section_quoting
from index.docs.pages import DocSection, sections_of

_say = Wording(__name__)


def docs(inquiry: Inquiry) -> Iterator[Finding]:
    tip, report = inquiry.main.trees.default_branch(), inquiry.report
    if tip is None:
        return
    if report.failure:
        kind, found = "quotes", section_quoting(report.failure, sections_of(tip), is_generic=inquiry.similar.generic)
    else:
        kind, found = "asks", section_asking(report.title, sections_of(tip), inquiry.knowledge.package)
    if not found or any(_is_linked(section, inquiry.question.text) for section in found):
        return
    section = min(found, key=lambda each: ("zh" in each.path.lower()) != (report.language == "zh"))
    link = inquiry.knowledge.repository.permalink(tip.commit, section.path, *section.span)
    text = _say(kind, heading=section.heading or section.path, link=link)
    yield Finding(check="docs", verdict="explained", next_step="read", text=text, subject=section.path)


def _is_linked(section: DocSection, text: str) -> bool:
    """Whether the reporter has been there: they link the page's anchor for this heading."""
    anchor = "-".join("".join(c for c in section.heading.lower() if c.isalnum() or c in " -").split())
    return bool(anchor) and f"#{anchor}" in text
