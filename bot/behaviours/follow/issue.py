"""Diagnoses the reports on one issue, and again whenever they or their sources change."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta

from bot.behaviours.context import Context, IssueEvent
from bot.behaviours.follow import plan
from bot.behaviours.follow.reports import Reported, reports_in, with_attachments
from bot.behaviours.follow.restraint import MARKED_WRONG, is_marked_wrong, is_muted, why_withhold
from bot.behaviours.follow.sources import sources_digest
from bot.behaviours.follow.store import DiagnosisStore, StoredDiagnosis, evidence_of
from bot.checks.missing import ask_for_missing
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.result import Diagnosis
from bot.outbox.actions import Action
from index.threads.maintainers import Maintainers
from index.threads.model import Thread

TOO_OLD = timedelta(days=14)
"""After a long pause, what was missed this long ago is left alone."""


def follow_thread(context: Context, event: IssueEvent) -> Iterable[Action]:
    follow_issue(context, event.thread.number, is_new=event.kind == "opened")
    return ()


def follow_issue(context: Context, number: int, *, is_new: bool = False) -> None:
    """Bring the issue's diagnoses up to date. It records its own actions, each before the diagnosis behind it."""
    thread = context.knowledge.threads.get(number)
    if thread is None or thread.locked or not context.settings.diagnosis.enabled:
        return
    if not is_muted(context.knowledge.corrections.about(number)):
        store = DiagnosisStore(context.workspace.database, context.repository.id)
        _Follower(context, store, thread, context.knowledge.maintainers()).follow(is_new)


@dataclass(frozen=True, slots=True)
class _Follower:
    context: Context
    store: DiagnosisStore
    thread: Thread
    maintainers: Maintainers

    def follow(self, is_new: bool) -> None:
        earlier = {stored.comment_id: stored for stored in self.store.about(self.thread.number)}
        with_own = 0 in earlier or self._deserves_diagnosis(is_new)
        for reported in reports_in(self.context, self.thread, self.maintainers, with_own=with_own):
            before = earlier.pop(reported.comment_id, None)
            is_recent = is_new or self.context.moment - reported.last_written < TOO_OLD
            if self._is_outdated(before, reported) if before else is_recent:
                self._diagnose(reported, before)
        for vanished in earlier.values():
            if plan.comment_entry(self.context, vanished.number, vanished.comment_id):
                language = vanished.evidence.get("language", "en")
                self.context.outbox.record(plan.withdrawal_of(vanished, language, "the report it answered is gone"))
            self.store.delete(vanished.number, vanished.comment_id)

    def _deserves_diagnosis(self, is_new: bool) -> bool:
        if not self.context.settings.diagnosis.covers(self.thread.author, self.maintainers):
            return False
        return is_new or self.thread.created_at >= self.context.installed_at

    def _is_outdated(self, before: StoredDiagnosis, reported: Reported) -> bool:
        if before.question_digest != reported.digest:
            return True
        return before.sources_digest != sources_digest(self.context, before.number, before.verdict, before.cited)

    def _diagnose(self, reported: Reported, before: StoredDiagnosis | None) -> None:
        context = self.context
        question = with_attachments(context, reported)
        diagnosis = diagnose(context.knowledge, question, context.settings)
        stored = self._stored(reported, diagnosis, before)
        stored = replace(stored, withheld=self._why_withhold(reported, diagnosis, before))
        may_ask = context.settings.diagnosis.ask_for_missing and self._is_unanswered(reported)
        request = ask_for_missing(question, diagnosis) if may_ask and diagnosis.comment is None else None
        # Recorded first: a crash in between then plans them again, where the other order would lose them.
        for action in list(self._actions(stored, before, diagnosis, request)):
            context.outbox.record(action)
        self.store.save(stored)

    def _why_withhold(self, reported: Reported, diagnosis: Diagnosis, before: StoredDiagnosis | None) -> str | None:
        corrections = self.context.knowledge.corrections.about(self.thread.number)
        if diagnosis.comment is None:
            was_spoken = before is not None and (before.verdict != "none" or before.withheld == MARKED_WRONG)
            return MARKED_WRONG if was_spoken and any(each.kind == "wrong" for each in corrections) else None
        if is_marked_wrong(diagnosis.cited, corrections):
            return MARKED_WRONG
        entry = plan.comment_entry(self.context, self.thread.number, reported.comment_id)
        if entry is not None and (entry.state != "shadow" or self.context.outbox.shadow):
            return None
        if before is not None and before.question_digest == reported.digest:
            return before.withheld or "the report has not changed since it went unanswered"
        others = [other for other in self.store.about(self.thread.number) if other.comment_id != reported.comment_id]
        return why_withhold(diagnosis, reported, self.thread, self.maintainers, others, self.context.repository.name)

    def _is_unanswered(self, reported: Reported) -> bool:
        has_reply = any(comment.author in self.maintainers for comment in self.thread.comments)
        return not reported.comment_id and self.thread.state == "open" and not has_reply

    def _actions(
        self, stored: StoredDiagnosis, before: StoredDiagnosis | None, diagnosis: Diagnosis, request: str | None
    ) -> Iterator[Action]:
        context, language = self.context, diagnosis.report.language
        entry = plan.comment_entry(context, stored.number, stored.comment_id)
        if entry is not None and entry.state == "deleted":
            return
        # What was only planned in shadow mode needs no correcting in public.
        is_posted = entry is not None and (entry.state != "shadow" or context.outbox.shadow)
        is_same_report = before is not None and before.question_digest == stored.question_digest
        if stored.comment is not None and stored.withheld is None:
            yield plan.comment_for(context, stored, language)
        elif request is not None and (is_posted or not is_same_report):
            yield plan.question_for(stored, request)
        elif is_posted and (not is_same_report or (before and before.verdict != "none")):
            yield plan.withdrawal_of(stored, language, stored.withheld or "no verdict holds any more")
        has_news = before is not None and is_same_report and stored.withheld != MARKED_WRONG
        if before and has_news and (news := plan.news_for(context, self.thread, before, diagnosis)):
            yield news
        if not stored.comment_id:
            yield from plan.labels_for(context, self.thread, stored)

    def _stored(self, reported: Reported, diagnosis: Diagnosis, before: StoredDiagnosis | None) -> StoredDiagnosis:
        fix, moment = diagnosis.fix, self.context.moment
        cited = frozenset(diagnosis.cited if diagnosis.comment is not None else ())
        return StoredDiagnosis(
            number=self.thread.number,
            comment_id=reported.comment_id,
            login=reported.author.login,
            verdict=diagnosis.verdict,
            basis=diagnosis.basis.number if diagnosis.basis else None,
            fix_pull=fix.pulls[0] if fix and fix.pulls else None,
            first_release=fix.first_release if fix else None,
            withheld=None,
            comment=diagnosis.comment,
            evidence=evidence_of(diagnosis),
            question_digest=reported.digest,
            sources_digest=sources_digest(self.context, self.thread.number, diagnosis.verdict, cited),
            created_at=before.created_at if before else moment,
            updated_at=moment,
            cited=cited,
        )
