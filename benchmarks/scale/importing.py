"""A first import, the same again, and a replay, all with the real model."""

import json
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.scale.filling import REPORTS_PER_BUG
from benchmarks.scale.project import Project, thread_of
from benchmarks.scale.rows import Row, duration, timed, within
from bot.diagnosis.replay.run import replay
from bot.settings.repository import RepositorySettings
from index.importing.importer import Importer
from index.knowledge import Knowledge
from index.threads.model import Actor, Thread

if TYPE_CHECKING:
    from benchmarks.scale.reference import PlainModel

REPORTS = 600
# Raw text embeds so slowly that all of it would take minutes.
REFERENCE_SAMPLE = 150
LOWEST_RATE, LARGEST_SHARE = 0.8, 0.05


def write_tracker(project: Project, file: Path) -> Path:
    threads = (thread_of(project.sample(n, REPORTS // REPORTS_PER_BUG), n, REPORTS) for n in range(1, REPORTS + 1))
    file.write_text("".join(json.dumps(_as_rest(thread)) + "\n" for thread in threads))
    return file


def import_rows(knowledge: Knowledge, file: Path, plain: "PlainModel") -> Iterator[Row]:
    first, again = (timed(_import, knowledge, file) for _ in range(2))
    numbers = knowledge.threads.numbers()
    spread = numbers[:: max(1, len(numbers) // REFERENCE_SAMPLE)]
    raw = [f"{thread.title}\n{thread.body}" for thread in knowledge.threads.each(spread)]
    rate, plain_rate = len(numbers) / first, len(raw) / timed(plain.embed, raw)
    rates = f"{rate:.3g} a second", f"{plain_rate:.3g} a second", f"{rate / plain_rate:.2g}x"
    yield Row(f"First import of {len(numbers):,}", *rates, f"at least {LOWEST_RATE}x", rate >= LOWEST_RATE * plain_rate)
    times = duration(again), duration(first), f"{again / first:.1%}"
    yield Row("Importing again", *times, f"under {LARGEST_SHARE:.0%}", again < LARGEST_SHARE * first)
    replayed = timed(deque, replay(knowledge, numbers, RepositorySettings()), 0)
    yield within(f"Replay of {len(numbers):,}", replayed, first, 2)


def _import(knowledge: Knowledge, file: Path) -> None:
    with file.open("rb") as raw:
        Importer(knowledge.threads, knowledge.repository.name, print).load(raw)
    knowledge.update_index()


def _as_rest(thread: Thread) -> dict[str, object]:
    def by(actor: Actor) -> dict[str, object]:
        return {"user": {"login": actor.login}, "author_association": actor.association}

    comments = [
        {"id": comment.id, "body": comment.body, "created_at": comment.created_at.isoformat(), **by(comment.author)}
        for comment in thread.comments
    ]
    state = {"state": thread.state, "closed_at": thread.closed_at and thread.closed_at.isoformat()}
    text = {"title": thread.title, "body": thread.body, "comment_data": comments}
    return {"number": thread.number, "created_at": thread.created_at.isoformat(), **text, **state, **by(thread.author)}
