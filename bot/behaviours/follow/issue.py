"""Diagnoses the reports on one issue, and again whenever they or their sources change."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta

from bot.behaviours.context import Context, IssueEvent
from bot.behaviours.follow import plan
from bot.behaviours.follow.decision import MARKED_WRONG, Decision, Situation, Trigger, decide
from bot.behaviours.follow.hashes import question_hash, sources_hash
from bot.behaviours.follow.news import news_for
from bot.behaviours.follow.requested import requested_in
from bot.behaviours.follow.restraint import is_marked_wrong, is_muted, may_ask, why_withhold
from bot.behaviours.follow.store import DiagnosisStore, StoredDiagnosis, evidence_of
from bot.diagnosis.reports import Reported, reports_in
from bot.diagnosis.result import Diagnosis
from bot.jobs import tasks
from bot.outbox.actions import Action, PostComment
from bot.record.store import Origin, RecordedComment, RecordStore, claim_of
from bot.verdicts import preference
from index.threads.model import Thread

TOO_OLD = timedelta(days=14)
"""After a long pause, what was missed this long ago is left alone."""


def follow_thread(context: Context, event: IssueEvent) -> Iterable[Action]:
    if (thread := context.knowledge.threads.get(event.thread.number)) and not thread.locked:
        follower = Follower(context, thread)
        if event.kind == tasks.LOOK_AGAIN:
            follower.look_again()
        follower.follow(is_new=event.kind == "opened")
        if event.kind == tasks.BEFORE_SENDING:
            follower.reconsider_unsent()
    return ()


class Follower:
    """Keeps one issue's diagnoses up to date. It records its own actions, each before the diagnosis behind it."""

    def __init__(self, context: Context, thread: Thread) -> None:
        self.store = DiagnosisStore(context.workspace.database, context.repository.id)
        self._context, self._thread = context, thread
        self._maintainers = context.knowledge.maintainers()
        self._corrections = context.knowledge.corrections.about(thread.number)

    def follow(self, *, is_new: bool) -> None:
        context, thread = self._context, self._thread
        earlier = {stored.comment_id: stored for stored in self.store.about(thread.number)}
        may_speak = context.settings.diagnosis.enabled and not is_muted(self._corrections)
        for before in [stored for stored in earlier.values() if stored.on_request]:
            self._follow_requested(earlier.pop(before.comment_id), may_speak)
        if not may_speak:
            return
        is_covered = context.settings.diagnosis.covers(thread.author, self._maintainers)
        with_own = 0 in earlier or (is_covered and (is_new or thread.created_at >= context.installed_at))
        operator, since = context.workspace.settings, context.installed_at
        for reported in reports_in(context.knowledge, thread, operator, others_since=since, with_own=with_own):
            known = earlier.pop(reported.comment_id, None)
            is_recent = is_new or context.moment - reported.last_written < TOO_OLD
            if self._is_outdated(known, reported) if known else is_recent:
                self.update(reported, self.diagnose(reported), "event")
        for vanished in earlier.values():
            self._withdraw(vanished)

    def look_again(self) -> None:
        """Tell the reporter of a change that has answered their report since it was diagnosed."""
        before = self.store.get(self._thread.number)
        if before and (news := self.news_since(before)):
            self.update(*news, "sweep")

    def news_since(self, before: StoredDiagnosis) -> tuple[Reported, Diagnosis] | None:
        """Diagnoses the issue's own report again. With no news, only that it was looked at is stored."""
        context, horizon = self._context, before.horizon
        if horizon is None or is_muted(self._corrections) or not context.settings.diagnosis.enabled:
            return None
        reported = reports_in(context.knowledge, self._thread, context.workspace.settings)[0]
        diagnosis = self.diagnose(reported)
        headline = diagnosis.headline if diagnosis.comment else None
        if headline and horizon.is_beyond(headline.fix, headline.package, context.knowledge):
            return reported, diagnosis
        self.store.move_horizon(before, diagnosis.horizon)
        return None

    def diagnose(self, reported: Reported) -> Diagnosis:
        return self._context.diagnose(reported.question)

    def update(
        self,
        reported: Reported,
        diagnosis: Diagnosis,
        trigger: Trigger,
        *,
        requested_by: int | None = None,
        card: str | None = None,
    ) -> StoredDiagnosis:
        """Store a diagnosis, and plan what follows. `requested_by` is the comment that it answers alone, if one."""
        before = self.store.get(self._thread.number, requested_by or reported.comment_id)
        if before and before.comment and diagnosis.horizon.is_partial and _is_same_report(before, reported):
            return before  # An index that is down takes nothing back.
        stored = self._stored(reported, diagnosis, before, requested_by)
        if not self._context.has_history and not _is_progress(before, stored, trigger):
            return before or stored
        situation = self._situation(trigger, reported, diagnosis, stored, before)
        decision = decide(situation)
        stored = replace(stored, withheld=decision.withheld)
        # Recorded first: a crash in between then plans them again, where the other order would lose them.
        for action in list(self._actions(situation, decision, stored, before, diagnosis, card)):
            self._context.outbox.record(action)
            if action.number != self._thread.number:
                self._context.jobs.add(tasks.SEND, self._context.repository.github_id, action.number)
        if decision.step == "withdraw":
            self._take_back(stored, decision.withheld or diagnosis.reasons[0])
        self._enter_in_record(stored, diagnosis, situation, decision)
        self.store.save(stored)
        return stored

    def reconsider_unsent(self) -> None:
        """Drop each first comment that has become noise while it waited, with its label."""
        context, thread = self._context, self._thread
        for reported in reports_in(
            context.knowledge, thread, context.workspace.settings, others_since=context.installed_at
        ):
            stored = self.store.get(thread.number, reported.comment_id)
            entry = stored and plan.comment_entry(context, stored)
            if not (stored and entry and entry.is_unsent) or plan.was_asked_for(entry):
                continue
            if why := self._restraint(reported, self.diagnose(reported), stored):
                labels = [] if stored.comment_id else context.outbox.entries(thread.number, purpose=plan.LABEL)
                for unsent in (each for each in (entry, *labels) if each.is_unsent):
                    context.outbox.withdraw(unsent, why)
                self.store.save(replace(stored, withheld=why))

    def own_report(self) -> Reported | None:
        """The issue's own report, if the bot may speak on it unasked."""
        context, thread, settings = self._context, self._thread, self._context.settings.diagnosis
        may_speak = settings.enabled and not thread.locked and not is_muted(self._corrections)
        is_covered = settings.covers(thread.author, self._maintainers)
        return (
            reports_in(context.knowledge, thread, context.workspace.settings)[0] if may_speak and is_covered else None
        )

    def first_comment(self, reported: Reported, diagnosis: Diagnosis) -> PostComment | None:
        """What a sweep would post on an issue that has no comment of the bot's. Nothing is stored or planned."""
        before = self.store.get(self._thread.number)
        stored = self._stored(reported, diagnosis, before, None)
        situation = self._situation("sweep", reported, diagnosis, stored, before)
        actions = self._actions(situation, decide(situation), stored, before, diagnosis, None)
        comments = (each for each in actions if isinstance(each, PostComment) and each.purpose == plan.COMMENT)
        return next(comments, None) if situation.comment == "none" else None

    def _enter_in_record(
        self, stored: StoredDiagnosis, diagnosis: Diagnosis, situation: Situation, decision: Decision
    ) -> None:
        record = RecordStore(self._context.knowledge)
        if situation.comment != "none" and not situation.is_same_report:
            record.erase_text(stored.number, stored.comment_id)
        if decision.step == "comment" and (claim := claim_of(diagnosis, self._context.moment)):
            origin: Origin = "shadow" if self._context.outbox.shadow else "posted"
            record.note(RecordedComment(stored.number, stored.comment_id, origin, stored.login, claim, stored.comment))

    def _follow_requested(self, before: StoredDiagnosis, may_speak: bool) -> None:
        """Where the bot may not speak, a requested answer still must not outlive the text that it quotes."""
        comment = next((each for each in self._thread.comments if each.id == before.comment_id), None)
        reported = requested_in(self._context, self._thread, comment).reported if comment else None
        if reported is None or not (may_speak or (before.evidence and _is_same_report(before, reported))):
            self._withdraw(before)
        elif may_speak and self._is_outdated(before, reported):
            self.update(reported, self.diagnose(reported), "event", requested_by=before.comment_id)

    def _withdraw(self, stored: StoredDiagnosis) -> None:
        self._take_back(stored, "the report it answered is gone")
        self.store.delete(stored.number, stored.comment_id)
        RecordStore(self._context.knowledge).erase_text(stored.number, stored.comment_id)

    def _take_back(self, stored: StoredDiagnosis, why: str) -> None:
        entry = plan.comment_entry(self._context, stored)
        if entry and entry.is_unsent:
            self._context.outbox.withdraw(entry, why)
        elif entry:
            self._context.outbox.record(plan.withdrawal_of(stored, why))

    def _restraint(self, reported: Reported, diagnosis: Diagnosis, stored: StoredDiagnosis) -> str | None:
        thread = self._thread
        others = [o for o in self.store.about(thread.number) if o.comment_id != stored.comment_id and not o.on_request]
        return why_withhold(diagnosis, reported, thread, self._maintainers, others, self._context.repository.name)

    def _is_outdated(self, before: StoredDiagnosis, reported: Reported) -> bool:
        return before.question_digest != question_hash(reported.question) or before.is_overtaken(
            self._context.knowledge
        )

    def _situation(
        self,
        trigger: Trigger,
        reported: Reported,
        diagnosis: Diagnosis,
        stored: StoredDiagnosis,
        before: StoredDiagnosis | None,
    ) -> Situation:
        context, thread = self._context, self._thread
        has_verdict = diagnosis.comment is not None
        asks = not stored.comment_id and may_ask(context.settings.diagnosis, thread, self._maintainers)
        return Situation(
            trigger=trigger,
            comment=plan.comment_state(context, stored),
            is_same_report=before is not None and _is_same_report(before, reported),
            had_verdict=before is not None and before.verdict != "none",
            was_withheld=before.withheld if before else None,
            has_verdict=has_verdict,
            has_request=asks and diagnosis.request is not None,
            is_rejected=is_marked_wrong(diagnosis.keys if has_verdict else None, self._corrections),
            restraint=self._restraint(reported, diagnosis, stored),
        )

    def _actions(
        self,
        situation: Situation,
        decision: Decision,
        stored: StoredDiagnosis,
        before: StoredDiagnosis | None,
        diagnosis: Diagnosis,
        card: str | None,
    ) -> Iterator[Action]:
        if situation.comment == "deleted":
            return
        if before and situation.is_same_report and decision.withheld != MARKED_WRONG:
            # A first comment notifies by itself. News goes before the edit, which would hide that it is owed.
            is_sweep = situation.trigger == "sweep"
            if not (is_sweep and situation.comment == "none"):
                yield from news_for(self._context, self._thread, before, diagnosis, is_sweep=is_sweep)
        if decision.step == "comment":
            yield plan.comment_for(self._context, stored, situation.trigger, card)
        elif decision.step == "request":
            yield plan.request_for(stored, diagnosis.request or "")
        if not stored.comment_id:
            yield from plan.labels_for(self._context, self._thread, stored)

    def _stored(
        self, reported: Reported, diagnosis: Diagnosis, before: StoredDiagnosis | None, requested_by: int | None
    ) -> StoredDiagnosis:
        fix, moment = diagnosis.fix, self._context.moment
        cited = frozenset(diagnosis.cited if diagnosis.comment is not None else ())
        return StoredDiagnosis(
            number=self._thread.number,
            comment_id=requested_by or reported.comment_id,
            login=reported.author.login,
            verdict=diagnosis.verdict,
            basis=diagnosis.basis.number if diagnosis.basis else None,
            fix_pull=fix.pulls[0] if fix and fix.pulls else None,
            first_release=fix.first_release if fix else None,
            withheld=None,
            comment=diagnosis.comment,
            evidence=evidence_of(diagnosis),
            question_digest=question_hash(reported.question),
            sources_digest=sources_hash(
                self._context.knowledge, self._thread.number, diagnosis.verdict, cited, fix.package if fix else None
            ),
            created_at=before.created_at if before else moment,
            updated_at=moment,
            on_request=before.on_request if before else requested_by is not None,
            cited=cited,
        )


def _is_progress(before: StoredDiagnosis | None, stored: StoredDiagnosis, trigger: Trigger) -> bool:
    """Whether a diagnosis made without the whole history answers something new, and at least as well."""
    if before is None or stored.comment is None:
        return stored.comment is not None
    is_new = trigger == "command" or before.question_digest != stored.question_digest
    return is_new and preference(stored.verdict) <= preference(before.verdict)


def _is_same_report(before: StoredDiagnosis, reported: Reported) -> bool:
    return before.question_digest == question_hash(reported.question)
