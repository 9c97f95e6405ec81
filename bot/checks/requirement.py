"""`requirement`: a dependency that the failure bears on is outside what the build requires, or came to require."""

from collections.abc import Iterator
from dataclasses import replace

from bot.checks.advice import can_be_met, get_requirements, meet_requirement
from bot.checks.finding import Finding, Skipped
from bot.checks.fix_advice import how_to_get, names_of
from bot.checks.fix_check import check_commit
from bot.checks.inquiry import Inquiry
from bot.checks.name import needs_more_than_a_version
from bot.render.evidence import each_told, name_of_build
from bot.render.wording import Message, Wording
from bot.verdicts import VERDICTS
from index.crash.unmet_requirements import ReplacedPin, Unmet, missing_requirement, replaced_pin, unmet_requirements
from index.requirements.needs import PYTHON, spelled

_CHECK = "requirement"
_say = Wording(__name__)


def requirement(inquiry: Inquiry) -> Iterator[Finding | Skipped]:
    report, crashed = inquiry.report, inquiry.crashed
    if report.failure is None or report.failure.is_wrapper:
        return
    later = crashed.lacked()
    real_name = inquiry.knowledge.packages.real_name
    unmet = list(unmet_requirements(report, crashed.build, inquiry.site, crashed.trees, later, real_name))
    if unmet and needs_more_than_a_version(inquiry):
        yield Skipped(f"{unmet[0].need.name} is not as required, but the missing name also stands behind a condition.")
    else:
        for each in unmet:
            yield from _pinned_later(inquiry, each) if each.commit else [_violated(inquiry, each)]
    if inquiry.site and (need := missing_requirement(report, inquiry.site, crashed.package)):
        yield _not_installed(inquiry, Unmet(need, None, inquiry.site.tree))
    if pin := replaced_pin(report.failure, crashed.build, crashed.trees, later):
        yield from _nightly_replaced(inquiry, pin)


def _violated(inquiry: Inquiry, unmet: Unmet) -> Finding:
    crashed, need, step = inquiry.crashed, unmet.need, _step(inquiry, unmet)
    text = _say(
        "violated",
        package=crashed.package,
        build=name_of_build(crashed.build),
        extra=need.extra,
        requirement=_spelled(unmet),
        name=need.name,
        installed=unmet.installed,
    )
    return Finding(
        check=_CHECK,
        verdict="explained",
        text=text,
        paragraphs=[_say("bold", text=text), step],
        next_step="install" if step else None,
        steps=[*each_told(crashed.build.evidence), _declared(inquiry, unmet)],
        subject=str(need.specifier),
        package=need.name,
    )


def _not_installed(inquiry: Inquiry, unmet: Unmet) -> Finding:
    crashed, need = inquiry.crashed, unmet.need
    text = _say("not-installed", package=crashed.package, extra=need.extra, requirement=_spelled(unmet))
    advice = get_requirements(inquiry, crashed.package, need.extra)
    return Finding(
        check=_CHECK,
        verdict="explained",
        text=text,
        paragraphs=[_say("bold", text=text), advice.block],
        next_step="install",
        steps=[*each_told(crashed.build.evidence), _declared(inquiry, unmet)],
        subject=str(need.specifier),
        package=need.name,
    )


def _pinned_later(inquiry: Inquiry, unmet: Unmet) -> Iterator[Finding]:
    is_possible = can_be_met(inquiry, unmet.need.name, unmet.need.specifier)
    check = check_commit(inquiry, unmet.commit) if unmet.commit and is_possible else None
    if check is None or check.fix is None or check.verdict not in ("upgrade", "unreleased"):
        return
    fix, need, package = check.fix, unmet.need, inquiry.crashed.package
    since = _say("since-release", release=fix.first_release) if fix.first_release else _say("not-released")
    text = _say("pinned", package=package, extra=need.extra, requirement=_spelled(unmet), by=names_of(fix), since=since)
    theirs = _say("you-have", name=need.name, installed=unmet.installed) if unmet.installed else None
    # Only a newer build will do where theirs rules out the new range, or the change also adapts the code that failed.
    is_adapted = bool(inquiry.site and unmet.commit and inquiry.site.path in unmet.commit.changes)
    step = (None if is_adapted else _step(inquiry, unmet)) or how_to_get(inquiry, check.verdict, fix)
    yield Finding(
        check=_CHECK,
        verdict=check.verdict,
        text=text,
        paragraphs=[_say("pinned-headline", text=text, name=need.name, theirs=theirs), step],
        steps=[*each_told(inquiry.crashed.build.evidence), _declared(inquiry, unmet)],
        subject=str(need.specifier),
        package=need.name,
        fix=fix,
    )


def _nightly_replaced(inquiry: Inquiry, pin: ReplacedPin) -> Iterator[Finding]:
    check = check_commit(inquiry, pin.commit)
    if check.fix and check.verdict != "none" and VERDICTS[check.verdict].lacks_fix:
        since = _say("since-release", release=check.fix.first_release) if check.fix.first_release else None
        text = _say("nightly", wanted=f"{pin.name}=={pin.version}", path=pin.path, by=names_of(check.fix), since=since)
        finding = Finding(check=_CHECK, verdict=check.verdict, text=text, subject=f"=={pin.version}", package=pin.name)
        step = how_to_get(inquiry, check.verdict, check.fix)
        yield replace(finding, paragraphs=[_say("bold", text=text), step], fix=check.fix)


def _spelled(unmet: Unmet) -> str:
    return f"{unmet.need.name}{spelled(unmet.need.specifier)}"


def _step(inquiry: Inquiry, unmet: Unmet) -> Message | None:
    if unmet.need.name == PYTHON:
        return _say("other-python", package=inquiry.crashed.package)
    advice = meet_requirement(inquiry, unmet.need.name, unmet.need.specifier)
    return advice.block if advice else None


def _declared(inquiry: Inquiry, unmet: Unmet) -> Message:
    need, commit = unmet.need, unmet.tree.commit
    if commit is None:
        return _say("in-metadata")
    return _say("declared", path=need.path, link=inquiry.knowledge.repository.permalink(commit, need.path, need.line))
