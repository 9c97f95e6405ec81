"""Looks back at what a stale bot closed, and finds the closures that did not fit."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from bot.behaviours.stale.conversation import Turn
from bot.behaviours.stale.traces import closed_by_stale_bot, closing_time, with_bot_accounts, with_closing_merge
from bot.behaviours.stale.turn import whose_turn
from bot.settings.repository import RepositorySettings
from index.knowledge import Knowledge
from index.threads.model import Thread


@dataclass(frozen=True, slots=True)
class Closure:
    thread: Thread
    closed_at: datetime
    turn: Turn
    """As it stood at the closing. If it holds, the closure did not fit."""


def stale_closures(knowledge: Knowledge, threads: Iterable[Thread], settings: RepositorySettings) -> Iterator[Closure]:
    for stored in threads:
        thread = with_bot_accounts(with_closing_merge(knowledge, stored), settings.stale.accounts)
        if closed_by_stale_bot(thread):
            closed_at = closing_time(thread)
            yield Closure(thread, closed_at, whose_turn(knowledge, thread, closed_at, settings))
