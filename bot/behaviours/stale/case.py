"""All that the guard knows of one issue at one moment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from bot.behaviours.follow.restraint import is_muted
from bot.behaviours.stale.conversation import Turn
from bot.behaviours.stale.holds import (
    NOTICE_LEAD,
    NOTICE_PERIOD,
    Hold,
    Rescue,
    lapse_notices,
    posting_accounts,
    rescues_in,
)
from bot.behaviours.stale.kinds import kind_of
from bot.behaviours.stale.policies.detect import policies_of
from bot.behaviours.stale.policies.policy import Policy
from bot.behaviours.stale.threats import Threat, is_running, threat_to
from bot.behaviours.stale.traces import (
    closing_time,
    human_activity,
    is_ours,
    last_event,
    with_bot_accounts,
    with_closing_merge,
)
from bot.behaviours.stale.turn import Conclude, whose_turn
from bot.settings.repository import RepositorySettings
from bot.settings.stale import IssueKind, StaleSettings
from index.knowledge import Knowledge
from index.store.repositories import Repository
from index.threads.model import Correction, Thread


@dataclass(frozen=True, kw_only=True)
class Case:
    repository: Repository
    thread: Thread
    policies: Sequence[Policy]
    settings: StaleSettings
    moment: datetime
    installed_at: datetime
    judge: Callable[[], Turn]
    """Called at most once, and only if the turn matters: most events need no diagnosis."""
    login: str = ""
    """The account that fixtrail writes as. Empty where it only reads."""
    is_own_account: Callable[[str], bool] = lambda _: False
    is_running: Callable[[Policy], bool] = lambda _: True
    notices: Callable[[], Sequence[datetime]] | None = None
    """Returns when digests announced this issue's lapse. None where the digest is off, and a lapse needs no notice."""
    corrections: Sequence[Correction] = ()

    @cached_property
    def turn(self) -> Turn:
        return self.judge()

    @cached_property
    def threat(self) -> Threat | None:
        return threat_to(self.thread, self.policies, self.moment)

    @cached_property
    def kind(self) -> IssueKind:
        return kind_of(self.thread)

    @property
    def is_muted(self) -> bool:
        return is_muted(self.corrections)

    @property
    def is_digest(self) -> bool:
        return is_ours(self.thread.author, self.thread.body, "digest")

    @cached_property
    def rescues(self) -> list[Rescue]:
        return rescues_in(self.thread, self.policies, self.settings, self.is_own_account)

    @cached_property
    def own_hold(self) -> Hold | None:
        """The hold that the guard's steps amount to. Whether the issue still deserves it is for the plan to say."""
        if not self.rescues or self.is_digest:
            return None
        for label in filter(self.settings.means_keep_open, self.thread.labels):
            if added_at := self._labelled_by_guard_at(label):
                return Hold("fixtrail", added_at, label)
        unattended = [rescue for rescue in self.rescues if rescue.created_at >= self._last_activity]
        return Hold("fixtrail", (unattended or self.rescues[-1:])[0].created_at)

    @cached_property
    def maintainers_hold(self) -> Hold | None:
        if self.kept_open_at:
            return Hold("maintainer", self.kept_open_at)
        for label in filter(self.settings.means_keep_open, self.thread.labels):
            if not self._labelled_by_guard_at(label):
                added = last_event(self.thread, "labeled", label)
                return Hold("maintainer", added.created_at if added else self.thread.created_at, label)
        return None

    @cached_property
    def kept_open_at(self) -> datetime | None:
        """When a maintainer said `/fixtrail keep-open`, unless a person has closed or released the issue since."""
        commands = [c.created_at for c in self.corrections if c.kind == "keep-open" and c.by_maintainer]
        closings = [e.created_at for e in self.thread.events if e.kind == "closed" and not e.actor.is_bot]
        undone = [*closings, *filter(None, [self.released_at])]
        return max(commands) if commands and all(when < max(commands) for when in undone) else None

    @cached_property
    def released_at(self) -> datetime | None:
        """When somebody other than fixtrail last took a holding label off."""
        removals = (
            e for e in self.thread.events if e.kind == "unlabeled" and self.settings.means_keep_open(e.name or "")
        )
        by_others = [e.created_at for e in removals if not (e.actor.is_bot and self.is_own_account(e.actor.login))]
        return max(by_others, default=None)

    @property
    def lapse_due_at(self) -> datetime | None:
        """When fixtrail's hold will have been idle for long enough to lapse."""
        if self.own_hold is None or self.maintainers_hold:
            return None
        return max(self.own_hold.placed_at, self._last_activity) + timedelta(days=self.settings.lapse_days)

    @cached_property
    def lapses_at(self) -> datetime | None:
        """When it does lapse. None while that has not been announced; activity since a notice voids it."""
        due = self.lapse_due_at
        if due is None or self.notices is None:
            return due
        earliest = max(due - NOTICE_LEAD, due - timedelta(days=self.settings.lapse_days))
        given = [when for when in self.notices() if when >= earliest] if earliest <= self.moment else []
        return max(due, min(given) + NOTICE_PERIOD) if given else None

    @property
    def has_lapsed(self) -> bool:
        return self.lapses_at is not None and self.lapses_at <= self.moment

    @cached_property
    def _last_activity(self) -> datetime:
        return max(human_activity(self.thread))

    def _labelled_by_guard_at(self, label: str) -> datetime | None:
        added = last_event(self.thread, "labeled", label)
        return added.created_at if added and Rescue("exempt", added.created_at, added.name) in self.rescues else None


@dataclass
class CaseReader:
    """Makes the cases of one repository, and reads what they share once."""

    knowledge: Knowledge
    settings: RepositorySettings
    moment: datetime
    installed_at: datetime
    login: str = ""
    as_of: datetime | None = None
    """Set to judge the past, by what existed then."""
    conclude: Conclude | None = None

    def __post_init__(self) -> None:
        self.detected = policies_of(self.knowledge, self.settings.stale)
        self._running: dict[Policy, bool] = {}

    def case(self, stored: Thread) -> Case:
        knowledge, settings = self.knowledge, self.settings
        thread = with_bot_accounts(with_closing_merge(knowledge, stored), settings.stale.accounts)

        def judge() -> Turn:
            """A closure is undone only if it did not fit at the time, and still does not."""
            then = whose_turn(knowledge, thread, closing_time(thread), settings) if thread.state == "closed" else None
            if then and not then.hold:
                return then
            return whose_turn(knowledge, thread, self.as_of, settings, self.conclude)

        return Case(
            repository=knowledge.repository,
            thread=thread,
            policies=self.detected.policies,
            settings=settings.stale,
            moment=self.moment.replace(microsecond=0),
            installed_at=self.installed_at,
            judge=judge,
            login=self.login,
            is_own_account=lambda login: bool(login) and (login == self.login or login in self.accounts),
            is_running=self.is_running,
            notices=(lambda: self._notices.get(thread.number, ())) if settings.digest.enabled else None,
            corrections=knowledge.corrections.about(thread.number, self.as_of),
        )

    def is_running(self, policy: Policy) -> bool:
        if policy not in self._running:
            self._running[policy] = is_running(self.knowledge, policy, self.moment)
        return self._running[policy]

    @cached_property
    def accounts(self) -> set[str]:
        """Those that fixtrail writes as, or once wrote as."""
        return posting_accounts(self.knowledge) | {self.login} - {""}

    @cached_property
    def _notices(self) -> dict[int, list[datetime]]:
        return lapse_notices(self.knowledge, self.as_of)
