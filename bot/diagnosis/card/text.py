"""Writes a card as Markdown, for GitHub, the terminal and the pages alike. It mentions nobody."""

from collections.abc import Callable

from bot.checks.regression import why_suspected
from bot.diagnosis.card.facts import Card, Change
from bot.diagnosis.card.leads import SHOWN, Lead
from bot.render.evidence import each_told, name_of_build
from bot.render.wording import Message, Wording, paragraphs
from index.code.subjects import subject_of
from index.regression.suspects import Suspect
from signatures.facts import Language

ThreadLink = Callable[[int, int | None], str]
"""From a thread's number and a comment's id to an address."""

_say = Wording(__name__)


def write_card(card: Card, link: ThreadLink | None = None, language: Language = "en") -> str:
    repository = card.diagnosis.inquiry.knowledge.repository
    link = link or repository.link
    regression = card.diagnosis.inquiry.regression
    crash, findings = card.crash, card.diagnosis.findings
    place = crash and _say("linked" if crash.url else "unlinked", place=f"{crash.path}:{crash.line}", url=crash.url)
    who = [_say(key, names=names) for key, names in (("owners", card.owners), ("authors", card.authors)) if names]
    facts = [
        _say("error", error=card.error) if card.error else _say("no-error"),
        crash and _say("crash-in" if crash.function else "crash", place=place, function=crash.function),
        _build(card),
        regression and _say("regression", good=regression.good, bad=regression.bad),
        card.change and _change(card.change, link, repository.url),
        *(_say("finding", text=finding.text) for finding in findings),
        *(_say("unposted", text=finding.text) for finding in card.diagnosis.leads if finding not in findings),
        _say("people", count=card.people) if card.people > 1 else None,
        _say("area", area=card.area) if card.area else None,
        _say("who", parts=who) if who else None,
    ]
    lists = {
        "leads": [_lead(lead, link) for lead in card.leads],
        "suspects": [_suspect(each, link, repository.url) for each in card.diagnosis.suspects[:SHOWN]],
    }
    parts = [_say("facts", lines=list(filter(None, facts))), *(_say(k, lines=v) for k, v in lists.items() if v)]
    return paragraphs(parts, language)


def folded(card_text: str, language: Language) -> str:
    return _say("folded", card=card_text).text(language)


def _build(card: Card) -> Message:
    """The stated version is named once, unless the traceback contradicts it."""
    diagnosis, age = card.diagnosis, card.age
    build, running = diagnosis.build, name_of_build(diagnosis.build)
    dating = each_told(e for e in build.evidence if e.kind != "stated-release" or build.agreement == "contradicts")
    behind = _say("behind", count=age.later_releases, latest=age.latest) if age and age.latest else None
    aged = _say("age", days=age.days, behind=behind) if age else None
    named = _say("named", package=diagnosis.package, running=running, age=aged) if running else None
    return _say("build", named=named, dating=dating) if named or dating else _say("no-build", package=diagnosis.package)


def _change(change: Change, link: ThreadLink, repository_url: str) -> Message:
    commit = change.commit
    name = _say("pull-number", number=commit.pull) if commit.pull else commit.sha[:9]
    return _say(
        "change",
        name=name,
        url=link(commit.pull, None) if commit.pull else f"{repository_url}/commit/{commit.sha}",
        title=subject_of(commit),
        day=commit.date.date(),
        when=_say("after-build" if change.is_after_build else "before-build"),
    )


def _suspect(suspect: Suspect, link: ThreadLink, repository_url: str) -> Message:
    commit = suspect.commit
    name = _say("pull-number", number=commit.pull) if commit.pull else commit.sha[:9]
    url = link(commit.pull, None) if commit.pull else f"{repository_url}/commit/{commit.sha}"
    return _say("lead", name=name, url=url, title=subject_of(commit), notes=[why_suspected(suspect)])


def _lead(lead: Lead, link: ThreadLink) -> Message:
    match = lead.match
    name, url = _say(f"{match.kind}-number", number=match.number), link(match.number, match.comment_id)
    return _say("lead", name=name, url=url, title=match.title, notes=[lead.reason, lead.state])
