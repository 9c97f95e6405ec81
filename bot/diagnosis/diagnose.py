"""Runs every check on a report, and picks the verdict. It only reads, so the server, commands and replays share it."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime

from bot.checks.docs import docs
from bot.checks.earlier_report import earlier_report
from bot.checks.environment import environment
from bot.checks.finding import Finding, Skipped
from bot.checks.fixing_change import fixing_change
from bot.checks.guard import guard
from bot.checks.inquiry import Inquiry
from bot.checks.missing import missing
from bot.checks.name import name
from bot.checks.question import Question, has_tried_upgrading
from bot.checks.regression import regression
from bot.checks.requirement import requirement
from bot.checks.stock_reply import stock_reply
from bot.diagnosis.comment import write_comment, write_request
from bot.diagnosis.horizon import Horizon
from bot.diagnosis.result import Diagnosis
from bot.settings.repository import RepositorySettings
from bot.verdicts import VERDICTS, preference
from index.code_knowledge import CodeKnowledge
from index.search.generic import is_about_the_wording
from index.wheels.archive import WheelError

Check = Callable[[Inquiry], Iterable[Finding | Skipped]]

# Of two findings with the same verdict, the one from the earlier check is the headline.
CHECKS: dict[str, Check] = {
    "regression": regression,
    "earlier-report": earlier_report,
    "name": name,
    "requirement": requirement,
    "fixing-change": fixing_change,
    "environment": environment,
    "docs": docs,
    "guard": guard,
    "stock-reply": stock_reply,
    "missing": missing,
}
UPGRADE_FAILED = "The reporter says that upgrading did not help, and shows no new traceback."
_ONLY_AN_EXAMPLE = "The report is about how an error is shown, and the error itself is only an example."
_NO_STEP = "That gives the reporter nothing to do."
_MOST_FINDINGS = 3
logger = logging.getLogger(__name__)


def diagnose(
    knowledge: CodeKnowledge, question: Question, settings: RepositorySettings, moment: datetime | None = None
) -> Diagnosis:
    """With a `moment`, only what existed then is used."""
    inquiry = Inquiry(knowledge, question, settings, moment)
    results = list(_run_checks(inquiry))
    ruled_out = {rejection.subject for rejection in inquiry.rejections if rejection.by_maintainer}
    findings = [each for each in results if isinstance(each, Finding) and ruled_out.isdisjoint(each.keys)]
    findings.sort(key=lambda finding: preference(finding.verdict or "none"))
    headline = next((finding for finding in findings if finding.has_next_step), None)
    report = inquiry.report
    silent = Diagnosis("none", report, inquiry.build, knowledge.package, headline, inquiry=inquiry)
    is_partial = any(isinstance(each, Skipped) and each.is_outage for each in results)
    leads = tuple(finding for finding in findings if not finding.has_next_step and not finding.request)
    silent = replace(silent, leads=leads, horizon=Horizon.of(inquiry, is_partial=is_partial))
    if headline is None or headline.verdict is None:
        reasons = [f"{lead.reason or lead.text} {_NO_STEP}" for lead in leads if lead.verdict]
        reasons += [each.reason for each in results if isinstance(each, Skipped)]
        return _asking(replace(silent, given_reasons=tuple(dict.fromkeys(reasons))), findings)
    if VERDICTS[headline.verdict].means_upgrade and has_tried_upgrading(question):
        return replace(silent, headline=None, given_reasons=(UPGRADE_FAILED,))
    if is_about_the_wording(question.title) and not question.comment_id:
        return replace(silent, headline=None, leads=tuple(findings), given_reasons=(_ONLY_AN_EXAMPLE,))
    reason = headline.reason or str(headline.text)
    if not settings.diagnosis.verdicts.get(headline.verdict, True):
        turned_off = f"The verdict would be {headline.verdict}, which the settings turn off."
        return _asking(replace(silent, given_reasons=(reason, turned_off)), findings)
    said = _with_support(inquiry, headline, findings)
    comment = write_comment(said, report.language, for_reporter=not question.comment_id)
    leads = tuple(lead for lead in leads if lead not in said)
    return replace(
        silent, verdict=headline.verdict, findings=said, leads=leads, given_reasons=(reason,), comment=comment
    )


def _run_checks(inquiry: Inquiry) -> Iterator[Finding | Skipped]:
    """A bug loses only its own check. An outage is raised, since silence would withdraw a posted comment."""
    has_release = False
    for title, check in CHECKS.items():
        if title == "fixing-change" and has_release and not inquiry.rejections:
            continue  # The costliest check, and it could only tie with that.
        if not all(is_on for each, is_on in inquiry.settings.diagnosis.checks.items() if each == title):
            continue
        try:
            results = list(check(inquiry))
            has_release |= any(isinstance(each, Finding) and each.verdict == "upgrade" for each in results)
            yield from results
        except WheelError as error:
            logger.warning("the %s check could not read a wheel: %s", title, error)
            yield Skipped(f"The {title} check could not reach a package index.", is_outage=True)
        except inquiry.knowledge.outages:
            raise
        except Exception as error:
            logger.exception("the %s check failed", title)
            yield Skipped(f"The {title} check failed with {type(error).__name__}.")


def _with_support(inquiry: Inquiry, headline: Finding, findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The headline, then the best finding of each other check that is proved and adds something."""
    rejected = {rejection.subject for rejection in inquiry.rejections}
    said = {headline.check: headline}
    for finding in findings:
        is_proof = finding.basis is None and finding.request is None and finding.verdict != "advice"
        # A second change would be a second piece of advice. That others met the same error is true beside any.
        adds = finding.fix is None and (
            is_proof or (headline.basis is None and finding.verdict in ("answered", "known"))
        )
        is_allowed = finding.verdict is None or inquiry.settings.diagnosis.verdicts.get(finding.verdict, True)
        is_repeat = bool(finding.cited & headline.cited)
        if adds and is_allowed and not is_repeat and rejected.isdisjoint(finding.keys):
            said.setdefault(finding.check, finding)
    return tuple(said.values())[:_MOST_FINDINGS]


def _asking(silent: Diagnosis, findings: Iterable[Finding]) -> Diagnosis:
    for finding in findings:
        if finding.request:
            return replace(silent, findings=(finding,), request=write_request(finding.request, silent.report.language))
    return silent
