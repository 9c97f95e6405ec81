"""The whole backlog as values, from which the terminal's text, the page and the JSON are made."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime

from bot.behaviours.backlog.judge import GROUPS, Group, Judged, judge
from bot.behaviours.backlog.selection import Selection
from bot.behaviours.backlog.snapshot import NO_COMMENTS, Snapshot
from index.search.indexer import Progress
from index.store.repositories import Repository
from index.threads.model import LARGEST_NUMBER, Thread


@dataclass(frozen=True, slots=True)
class Backlog:
    repository: Repository
    moment: datetime
    issues: list[Judged]
    """By group, and in each, those that affect most people first. Duplicates of one original are together."""
    originals: dict[int, Thread]
    note: str | None = None

    @property
    def by_group(self) -> dict[Group, list[Judged]]:
        grouped = {group: [each for each in self.issues if each.group == group] for group in GROUPS}
        return {group: issues for group, issues in grouped.items() if issues}

    def only(self, groups: Collection[str] = (), selection: Selection | None = None) -> "Backlog":
        chosen = [each for each in self.issues if not groups or each.group in groups]
        return replace(self, issues=[each for each in chosen if not selection or selection.admits(each.thread)])

    def to_json(self) -> list[dict[str, object]]:
        return [
            {
                "number": each.thread.number,
                "group": each.group,
                "title": each.thread.title,
                "url": self.repository.link(each.thread.number),
                "reason": each.reason,
                "people": len(each.people),
                "original": each.original,
                "release": each.release,
                "labels": list(each.thread.labels),
                "assignees": list(each.thread.assignees),
            }
            for each in self.issues
        ]


def build_backlog(tracker: Snapshot, selection: Selection | None = None, progress: Progress | None = None) -> Backlog:
    """Issues that bots opened are left out."""
    threads = tracker.threads(tracker.activity.open_at(tracker.moment, LARGEST_NUMBER)) if tracker.as_of else None
    threads = threads or tracker.threads(tracker.knowledge.threads.numbers(until=tracker.as_of, state="open"))
    threads = [each for each in threads if each.state == "open" and not each.author.is_bot]
    threads = [each for each in threads if not selection or selection.admits(each)]
    tracker.read_endings(each.number for each in threads)
    issues = []
    for done, thread in enumerate(threads, 1):
        issues.append(judge(tracker, thread))
        if progress:
            progress("Judging", done, len(threads))
    originals = tracker.threads([each.original for each in issues if each.original])
    note = NO_COMMENTS if issues and tracker.lacks_comments else None
    return Backlog(
        tracker.knowledge.repository, tracker.moment, _sorted(issues), {t.number: t for t in originals}, note
    )


def _sorted(issues: list[Judged]) -> list[Judged]:
    families: defaultdict[int, set[str]] = defaultdict(set)
    for each in issues:
        families[each.original or each.thread.number] |= each.people

    def place(each: Judged) -> tuple[int, ...]:
        head = each.original or each.thread.number
        return list(GROUPS).index(each.group), -len(families[head]), -head, -len(each.people), -each.thread.number

    counted = [
        each if each.original else replace(each, people=frozenset(families[each.thread.number])) for each in issues
    ]
    return sorted(counted, key=place)
