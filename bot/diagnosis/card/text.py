"""Writes a card as Markdown, for GitHub, the terminal and the pages alike. It mentions nobody."""

import re
from collections.abc import Callable, Iterator
from datetime import timedelta

from bot.checks.finding import Finding
from bot.diagnosis.card.area import PEOPLE_SUGGESTED
from bot.diagnosis.card.facts import Card, PlacedChange
from bot.diagnosis.card.failure import is_passed_on, is_placed
from bot.diagnosis.card.leads import Lead, stated_range
from bot.render.evidence import each_told
from bot.render.wording import Message, Wording, paragraphs
from index.code.subjects import subject_of
from index.git.commits import COMMIT, Commit
from index.regression.span import BadRange
from signatures.facts import Language

ThreadLink = Callable[[int, int | None], str]
"""From a thread's number and a comment's id to an address."""

_TIDYING = re.compile(
    r"\b(?:typos?|whitespace|formatting|lint\w*|mypy|typing|type hint\w*|docstrings?|comments)\b", re.I
)
_RELEASE = re.compile(r"(?<![\w.])v?(\d+\.\d+\.\d+(?:\.post\d+)?|b\d+)\b", re.ASCII)
_LATELY = timedelta(days=30)
_say = Wording(__name__)


def write_card(
    card: Card, link: ThreadLink | None = None, language: Language = "en", *, with_findings: bool = True
) -> str:
    """Leave out the findings where the comment that states them stands beside the card."""
    diagnosis, repository = card.diagnosis, card.diagnosis.inquiry.knowledge.repository
    thread_link = link or repository.link

    def change(commit: Commit, *notes: Message | str) -> Message:
        name = _say("pull-number", number=commit.pull) if commit.pull else commit.sha[:9]
        url = thread_link(commit.pull, None) if commit.pull else f"{repository.url}/commit/{commit.sha}"
        return _say("lead", name=name, url=url, title=subject_of(commit), notes=notes)

    setup = [_say(name, value=value) for name, value in card.setup.stated().items()]
    # CODEOWNERS has logins and git has names, so both together would name people twice.
    is_owned = 0 < len(card.owners) <= PEOPLE_SUGGESTED or not card.authors
    who = {"contacts": card.contacts} | ({"owners": card.owners} if is_owned else {"authors": card.authors})
    facts = [
        *_failure(card),
        _say("setup", parts=setup) if setup else None,
        _build(card) if diagnosis.build.evidence or diagnosis.build.stated or card.error else None,
        _other_release(card),
        _regression(card),
        *(_finding(finding) for finding in diagnosis.findings if with_findings),
        *(_say("unposted", text=finding.text) for finding in diagnosis.leads if finding not in diagnosis.findings),
        _say("people", count=card.people) if card.people > 1 else None,
        _area(card),
        _last_change(card, change),
        _say("who", parts=[_say(key, names=names) for key, names in who.items() if names])
        if any(who.values())
        else None,
    ]
    lists = {
        "facts": list(filter(None, facts)) or [_build(card)],
        "cited": [change(each.commit, f"{each.commit.date:%F}", *_in_build(each)) for each in card.cited],
        "suspects": [change(each.commit, each.reason) for each in card.suspects],
        "leads": [_lead(lead, thread_link) for lead in card.leads],
    }
    return paragraphs([_say(key, lines=lines) for key, lines in lists.items() if lines], language)


def folded(card_text: str, language: Language) -> str:
    return _say("folded", card=card_text).text(language)


def _failure(card: Card) -> Iterator[Message]:
    crash, other = card.crash, card.other_project
    failure = card.diagnosis.report.failure
    if failure and card.error:
        yield _say("survived" if failure.is_survived else "error", error=card.error)
    if card.chained_error:
        yield _say("chained", error=card.chained_error)
    if other:
        place = f"{other.frame.file}:{other.frame.line}" if other.frame.line else other.frame.file
        tracker = other.tracker and _say("tracker", url=other.tracker)
        yield _say("other-project", package=other.package, version=other.version, place=place, tracker=tracker)
    where = None
    if crash:
        line = _say("linked" if crash.url else "unlinked", place=f"{crash.path}:{crash.line}", url=crash.url)
        site = card.diagnosis.inquiry.failed_at
        key = "in-decorator" if site and site.source.line(site.line).startswith("@") else "in-function"
        where = _say(key, place=line, function=crash.function) if crash.function else line
    if card.is_reported_late:
        yield _say("reported-late", noticed=where and _say("noticed-at", place=where))
    elif where and failure and is_passed_on(failure):
        yield _say("passed-on", place=where)
    elif where and is_placed(card.diagnosis.inquiry):
        yield _say("called-from" if other else "crash" if _is_crash(card) else "printed-at", place=where)


def _area(card: Card) -> Message | None:
    area = card.area
    if area is None or (area.why == "crash" and card.crash):
        return None
    path, site = next(iter(area.files)), area.definition
    if site and site.tree.commit:
        url = card.diagnosis.inquiry.knowledge.repository.permalink(site.tree.commit, path, site.line)
        return _say("area-defined", name=area.name, place=_say("linked", place=f"{path}:{site.line}", url=url))
    return _say(f"area-{area.why}", area=path, name=area.name)


def _is_crash(card: Card) -> bool:
    """A line in a log may be no crash at all, and its function may only pass on what another returned."""
    failure = card.diagnosis.report.failure
    return failure is not None and bool(failure.type or failure.frames or failure.standing == "a crash")


def _finding(finding: Finding) -> Message | None:
    if finding.check != "missing":
        return _say("finding", text=finding.text)
    return _say("missing-cause") if finding.subject == "wrapper" else None


def _build(card: Card) -> Message:
    """The evidence is shown only where the stated version is not the whole story."""
    diagnosis, age, build = card.diagnosis, card.age, card.diagnosis.build
    package = diagnosis.inquiry.knowledge.codebase.title or diagnosis.package
    behind = _say("behind", count=age.later_releases, latest=age.latest) if age and age.latest else _say("no-later")
    aged = age and _say("age", days=age.days, behind=behind)
    if aged and build.agreement in ("agrees", "stated-only") and not build.is_disputed and not build.needs_restart:
        stated = diagnosis.report.environment.packages.get(diagnosis.package or "")
        # A sentence may name a version for another reason than that it ran.
        is_hearsay = stated is not None and stated.origin in ("prose", "title") and build.agreement == "stated-only"
        return _say("mentioned" if is_hearsay else "named", package=package, running=_short(build.stated), age=aged)
    if dating := each_told(each for each in build.evidence if each.kind != "misnamed"):
        dating = [_say("contradicted"), *dating] if build.agreement == "contradicts" else dating
        return _say("dated", dating=dating, age=aged if age and age.latest else None)
    return (
        _say("named", package=package, running=build.stated, age=aged)
        if build.stated
        else _say("no-build", package=package)
    )


def _other_release(card: Card) -> Message | None:
    """People run the script that lists their environment after going back to a release that works."""
    inquiry, build = card.diagnosis.inquiry, card.diagnosis.build
    if build.agreement != "stated-only" or not build.releases or stated_range(inquiry):
        return None
    known = {release.version for release in inquiry.main.trees.releases}
    named = [version for version in _RELEASE.findall(inquiry.report.title) if version in known]
    is_other = bool(named) and set(named).isdisjoint(build.releases)
    return _say("other-release", versions=named) if is_other else None


def _short(name: str | None) -> str | None:
    return name[:9] if name and COMMIT.fullmatch(name) else name


def _regression(card: Card) -> Message | None:
    regression, broken = stated_range(card.diagnosis.inquiry), card.broken_range
    if regression is None:
        return None
    good, bad = _short(regression.good), _short(regression.bad)
    if isinstance(broken, BadRange):
        return _say(
            "regression", good=good, bad=bad, changes=None, problem=_say(f"range-{broken.kind}", name=broken.good)
        )
    changes = broken and _say("changes" if broken.is_exact else "about-changes", count=broken.changes, url=broken.url)
    return _say("regression", good=good, bad=bad, changes=changes, problem=None)


def _last_change(card: Card, named: Callable[[Commit, str], Message]) -> Message | None:
    """Away from a crash, only a change that the build lacks is news."""
    change, crash = card.change, card.crash if card.area and card.area.why == "crash" else None
    if change is None or not ((crash and _is_crash(card)) or change.is_after_build):
        return None
    key = {True: "changed", False: "unchanged", None: "last-change"}[change.is_after_build]
    # Only a change shortly before the build is likely to have brought the bug, and a tidying mends none.
    is_tidying = _TIDYING.search(subject_of(change.commit))
    if change.is_after_build is False and (is_tidying or (card.age and card.age.date - change.commit.date > _LATELY)):
        key = "long-unchanged"
    elif is_tidying:
        return None
    what = _say("that-function" if crash and crash.function else "that-file" if crash else "that-code")
    return _say(key, what=what, change=named(change.commit, f"{change.commit.date:%F}"))


def _in_build(change: PlacedChange) -> list[Message]:
    return [] if change.is_after_build is None else [_say("build-lacks" if change.is_after_build else "build-has")]


def _lead(lead: Lead, link: ThreadLink) -> Message:
    match = lead.match
    name, url = _say(f"{match.kind}-number", number=match.number), link(match.number, match.comment_id)
    return _say("lead", name=name, url=url, title=match.title, notes=[lead.reason, lead.state])
