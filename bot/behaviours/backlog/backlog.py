"""The whole backlog as values, from which the terminal's text, the page and the JSON are made."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from bot.behaviours.backlog.judge import GROUPS, Group, Judged, judge
from bot.behaviours.backlog.selection import Selection
from bot.behaviours.backlog.snapshot import NO_COMMENTS, Snapshot
from index.search.indexer import Progress
from index.store.repositories import Repository
from index.threads.model import LARGEST_NUMBER, Thread

VIEWS: dict[str, str] = {"closable": "Can be closed", "regression": "Regressions"} | {
    name: GROUPS[name] for name in GROUPS
}
"""What a backlog can be narrowed to. The first two cut across the groups."""


@dataclass(frozen=True, slots=True)
class Backlog:
    repository: Repository
    moment: datetime
    issues: list[Judged]
    """By group. In each, what can be closed comes first, then regressions, then what affects most people."""
    originals: dict[int, Thread]
    note: str | None = None
    narrowed_to: tuple[str, ...] = ()
    """The filters, in words."""
    why_none: str | None = None

    @property
    def by_group(self) -> dict[Group, list[Judged]]:
        grouped = {group: [each for each in self.issues if each.group == group] for group in GROUPS}
        return {group: issues for group, issues in grouped.items() if issues}

    @property
    def counts(self) -> dict[str, int]:
        """Of each view that has issues."""
        return {view: count for view in VIEWS if (count := sum(is_in(view, each) for each in self.issues))}

    def only(self, views: Collection[str]) -> "Backlog":
        if not views:
            return self
        chosen = [each for each in self.issues if any(is_in(view, each) for view in views)]
        return replace(self, issues=chosen, narrowed_to=(*self.narrowed_to, f"in the group {' or '.join(views)}"))

    def to_json(self) -> list[dict[str, object]]:
        return [
            {
                "number": each.thread.number,
                "group": each.group,
                "title": each.thread.title,
                "url": self.repository.link(each.thread.number),
                "step": each.step,
                "reason": each.reason,
                "since": each.since.isoformat(),
                "who": list(each.who),
                "people": len(each.people),
                "original": each.original,
                "release": each.release,
                "regression": each.regression,
                "closing": each.closing and {"text": each.closing.text, "command": each.closing.command},
                "labels": list(each.thread.labels),
                "assignees": list(each.thread.assignees),
            }
            for each in self.issues
        ]


def is_in(view: str, judged: Judged) -> bool:
    return bool({"closable": judged.closing, "regression": judged.regression}.get(view, judged.group == view))


def build_backlog(tracker: Snapshot, selection: Selection | None = None, progress: Progress | None = None) -> Backlog:
    """Issues that bots opened are left out."""
    selection = selection or Selection()
    activity = tracker.activity
    numbers = activity.open_at(tracker.as_of, LARGEST_NUMBER) if tracker.as_of else activity.open_changes()
    stored = tracker.threads(list(numbers))
    every = [each for each in stored if each.state == "open" and not each.author.is_bot]
    threads = list(filter(selection.admits, every))
    tracker.read_endings(each.number for each in threads)
    issues = []
    for done, thread in enumerate(threads, 1):
        issues.append(judge(tracker, thread))
        if progress:
            progress("Judging", done, len(threads))
    return backlog_of(tracker, issues, selection, every)


def backlog_of(tracker: Snapshot, judged: Iterable[Judged], selection: Selection, every: Collection[Thread]) -> Backlog:
    """Order the issues that the selection admits. `every` open issue is there to tell why a filter found none."""
    issues = _sorted([each for each in _under_oldest(list(judged)) if selection.admits(each.thread)])
    originals = tracker.threads([each.original for each in issues if each.original])
    return Backlog(
        tracker.knowledge.repository,
        tracker.moment,
        issues,
        {each.number: each for each in originals},
        NO_COMMENTS if issues and tracker.lacks_comments else None,
        tuple(selection.in_words()),
        None if issues else selection.why_none(every),
    )


def _under_oldest(issues: list[Judged]) -> list[Judged]:
    """Follow each chain of duplicates to its end. Where two point at each other, the older is the end."""
    originals = {each.thread.number: each.original for each in issues if each.original}

    def end_of(number: int) -> int:
        seen = [number]
        while (number := originals.get(number, 0)) and number not in seen:
            seen.append(number)
        return min(seen[seen.index(number) :]) if number else seen[-1]

    return [replace(each, original=end_of(each.thread.number)) if each.original else each for each in issues]


def _sorted(issues: list[Judged]) -> list[Judged]:
    families: defaultdict[int, set[str]] = defaultdict(set)
    for each in issues:
        families[each.original or each.thread.number] |= each.people

    def place(each: Judged) -> tuple[int, ...]:
        head = each.original or each.thread.number
        urgency = 0 if each.original else -2 * bool(each.closing) - bool(each.regression)
        return list(GROUPS).index(each.group), urgency, -len(families[head]), -head, each.thread.number

    counted = [
        each if each.original else replace(each, people=frozenset(families[each.thread.number])) for each in issues
    ]
    return sorted(counted, key=place)
