"""A backlog that is judged in the background, so that a page can show what is ready."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from bot.behaviours.backlog.backlog import Backlog, backlog_of
from bot.behaviours.backlog.judge import Judged, judge
from bot.behaviours.backlog.selection import Selection
from bot.behaviours.backlog.snapshot import Snapshot
from index.search.indexer import Progress
from signatures import FixtrailError

READING, DIAGNOSING = "Reading the threads", "Diagnosing"
_BATCH = 50
# A release or another issue can change a row whose own thread has not changed.
_FRESH_SECONDS = 3600
logger = logging.getLogger(__name__)


class Stage(NamedTuple):
    name: str
    done: int
    total: int


@dataclass(frozen=True, slots=True)
class _Row:
    judged: Judged
    change: int
    """The thread's change counter when it was judged."""
    diagnosed_at: float | None


class LiveBacklog:
    """Every thread is read first, which is quick and finds most of what can be closed. Then each is diagnosed."""

    def __init__(self, new_snapshot: Callable[[], Snapshot], prepare: Callable[[Progress | None], object]) -> None:
        """`prepare` brings the code up to date, and the search index too if it is given a way to show progress."""
        self._new_snapshot, self._prepare = new_snapshot, prepare
        self._rows: dict[int, _Row] = {}
        self._with_fix: set[int] = set()
        """Issues that name a fix are read last, since following it through git can take seconds."""
        self._lock = threading.Lock()
        self._worker: threading.Thread | None = None
        self._is_stopped = False
        self._problem: FixtrailError | None = None
        self.stage: Stage | None = None
        """None when all is judged."""

    def shown(self, selection: Selection, patience: float) -> Backlog:
        """Return the rows that are ready after so many seconds. No row is older than its thread."""
        tracker = self._new_snapshot()
        with self._lock:
            if not (self._worker and self._worker.is_alive()) and self._undiagnosed(tracker.activity.open_changes()):
                self.stage, self._problem = Stage(READING, 0, 0), None
                self._worker = threading.Thread(target=self._work, name="backlog", daemon=True)
                self._worker.start()
        if self._worker:
            self._worker.join(patience)
        if self._problem:
            raise self._problem
        rows = [row.judged for n, change in tracker.activity.open_changes().items() if (row := self._row(n, change))]
        return backlog_of(tracker, rows, selection, [each.thread for each in rows])

    def stop(self) -> None:
        self._is_stopped = True

    def _work(self) -> None:
        try:
            self._prepare(None)
            is_indexed = False
            while not self._is_stopped:
                tracker = self._new_snapshot()
                changes = tracker.activity.open_changes()
                unread = [number for number, change in changes.items() if not self._row(number, change)]
                unread = [number for number in unread if number not in self._with_fix] or unread
                if not (due := unread or self._undiagnosed(changes)):
                    break
                if not (unread or is_indexed):
                    self._prepare(self._note)
                left = sum(not self._row(*each) for each in changes.items()) or len(due)
                self._note(READING if unread else DIAGNOSING, len(changes) - left, len(changes))
                self._judge(tracker, {number: changes[number] for number in due[:_BATCH]}, by_thread_alone=bool(unread))
                is_indexed = not unread
        except FixtrailError as error:
            self._problem = error
        except Exception as error:
            logger.exception("the backlog could not be judged")
            self._problem = FixtrailError(f"It failed with {type(error).__name__}; the server's log has the rest")
        finally:
            self.stage = None

    def _judge(self, tracker: Snapshot, changes: dict[int, int], *, by_thread_alone: bool) -> None:
        tracker.read_endings(changes)
        for thread in tracker.threads(list(changes)):
            if self._is_stopped:
                return
            ending = tracker.resolution(thread.number)
            if by_thread_alone and ending and ending.fixes and thread.number not in self._with_fix:
                self._with_fix.add(thread.number)
                continue
            judged = judge(tracker, thread, by_thread_alone=by_thread_alone)
            self._rows[thread.number] = _Row(
                judged, changes[thread.number], None if by_thread_alone else time.monotonic()
            )

    def _note(self, name: str, done: int, total: int) -> None:
        self.stage = Stage(name, done, total)

    def _row(self, number: int, change: int) -> _Row | None:
        row = self._rows.get(number)
        return row if row and row.change == change else None

    def _undiagnosed(self, changes: dict[int, int]) -> list[int]:
        """Return the issues that need a diagnosis, those that never had one first."""
        times = {n: row.diagnosed_at if (row := self._row(n, change)) else None for n, change in changes.items()}
        outdated = [n for n, at in times.items() if at is not None and time.monotonic() - at > _FRESH_SECONDS]
        return [number for number, at in times.items() if at is None] + outdated
