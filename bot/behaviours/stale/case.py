"""All that the guard knows of one issue at one moment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from bot.behaviours.follow.restraint import is_muted
from bot.behaviours.stale.conversation import Turn
from bot.behaviours.stale.holds import Hold, HoldStore, Rescue
from bot.behaviours.stale.kinds import kind_of
from bot.behaviours.stale.policies.policy import Policy
from bot.behaviours.stale.signs_of_life import SignsOfLife
from bot.behaviours.stale.threats import Threat, threat_to
from bot.behaviours.stale.traces import closing_time, is_ours, last_event, with_bot_accounts, with_closing_merge
from bot.behaviours.stale.turn import whose_turn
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
    is_running: Callable[[Policy], bool] = lambda _: True
    needs_notice: bool = True
    """Whether a hold lapses only after the digest has announced it."""
    holds: Sequence[Hold] = ()
    rescues: Sequence[Rescue] = ()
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
    def hold(self) -> Hold | None:
        return next((hold for hold in self.holds if hold.ended_at is None), None)

    @property
    def is_muted(self) -> bool:
        return is_muted(self.corrections)

    @property
    def is_digest(self) -> bool:
        return is_ours(self.thread.author, self.thread.body, "digest")

    @cached_property
    def maintainers_hold(self) -> Hold | None:
        """What a maintainer's command or label asks for, whether or not it is stored yet."""
        number = self.thread.number
        if self.kept_open_at:
            return Hold(number, self.kept_open_at, "maintainer", "a maintainer asked to keep it open")
        for label in filter(self.settings.means_keep_open, self.thread.labels):
            if placed_at := self._labelled_by_person_at(label):
                return Hold(number, placed_at, "maintainer", "a maintainer labelled it to stay open", label)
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
        """When somebody else last took a holding label off: a person, or a bot while the hold was ours."""
        removals = [
            event.created_at
            for event in self.thread.events
            if event.kind == "unlabeled"
            and self.settings.means_keep_open(event.name or "")
            and (not event.actor.is_bot or self._carried_hold(event.name or "", event.created_at))
        ]
        return max(removals, default=None)

    def _labelled_by_person_at(self, label: str) -> datetime | None:
        """An import without events does not say who added a label, so it counts as a person's."""
        added = last_event(self.thread, "labeled", label)
        if added is None:
            return None if any(hold.label == label for hold in self.holds) else self.thread.created_at
        is_our_own = added.actor.is_bot and any(hold.label for hold in self.holds)
        return None if is_our_own else added.created_at

    def _carried_hold(self, label: str, when: datetime) -> bool:
        carried = [hold for hold in self.holds if (hold.label or "").lower() == label.lower()]
        return any(hold.placed_at < when and (hold.ending in (None, "overruled")) for hold in carried[-1:])


def case_of(
    knowledge: Knowledge,
    thread: Thread,
    policies: Sequence[Policy],
    settings: RepositorySettings,
    moment: datetime,
    installed_at: datetime,
    signs: SignsOfLife | None = None,
) -> Case:
    thread = with_bot_accounts(with_closing_merge(knowledge, thread), settings.stale.accounts)
    store = HoldStore(knowledge.database, knowledge.repository.id)

    def judge() -> Turn:
        """A closure is undone only if it did not fit at the time, and still does not."""
        then = whose_turn(knowledge, thread, closing_time(thread), settings) if thread.state == "closed" else None
        return then if then and not then.hold else whose_turn(knowledge, thread, None, settings)

    return Case(
        repository=knowledge.repository,
        thread=thread,
        policies=policies,
        settings=settings.stale,
        moment=moment.replace(microsecond=0),
        installed_at=installed_at,
        judge=judge,
        is_running=(signs or SignsOfLife(knowledge, moment)).is_running,
        needs_notice=settings.digest.enabled,
        holds=store.about(thread.number),
        rescues=store.rescues_of(thread.number),
        corrections=knowledge.corrections.about(thread.number),
    )
