"""Builds the track record as values, from which the page, the digest, the summary and the JSON are all made."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta

from bot.record.case import Case, Tracker
from bot.record.marks import QuietCheck, marks_on, quiet_checks
from bot.record.outcomes import Outcome, name_of, outcome_of
from bot.record.store import LIVE, RecordedComment, RecordStore
from bot.settings.repository import RepositorySettings
from index.knowledge import Knowledge
from index.store.repositories import Repository
from index.threads.model import Comment, Thread
from index.threads.resolution import Resolution
from index.threads.rule_files import read_rule_file
from index.threads.speech import without_quotes

LEGEND: dict[str, dict[str, str]] = read_rule_file(__package__, "legend")
MOST_COMMENTS = 500
FEWEST_RIGHT, RIGHT_FOR_EACH_WRONG, RIGHT_FOR_EACH_UNDECIDED = 3, 9, 2
"""What earns a check going live. The undecided count too, since most wrong comments are among them."""
_EXCERPT_CHARACTERS = 1200
_BATCH = 100
"""Few enough that their threads' comments are still in the reader's cache when they are judged."""


@dataclass(frozen=True, slots=True)
class Tally:
    right: int = 0
    wrong: int = 0
    undecided: int = 0

    @classmethod
    def of(cls, rows: Iterable["Row"]) -> "Tally":
        counts = Counter(row.outcome.result for row in rows)
        return cls(counts["right"], counts["wrong"], counts["undecided"])

    @property
    def total(self) -> int:
        return self.right + self.wrong + self.undecided

    @property
    def has_earned_trust(self) -> bool:
        needed = max(RIGHT_FOR_EACH_WRONG * self.wrong, RIGHT_FOR_EACH_UNDECIDED * self.undecided)
        return self.right >= max(FEWEST_RIGHT, needed)

    def __str__(self) -> str:
        return f"{self.right:,} right, {self.wrong:,} wrong, {self.undecided:,} undecided"


@dataclass(frozen=True, slots=True)
class Row:
    comment: RecordedComment
    thread: Thread
    outcome: Outcome
    ending: str
    """How the thread ended, in our own words."""
    shown: Comment | None
    """The comment that decided it, or else the last by a maintainer."""
    week: date

    @property
    def excerpt(self) -> str:
        """Markdown that somebody else wrote."""
        text = without_quotes(self.shown.body).strip() if self.shown else ""
        return text if len(text) <= _EXCERPT_CHARACTERS else f"{text[:_EXCERPT_CHARACTERS]}…"

    @property
    def gist(self) -> str:
        return LEGEND["verdicts"][self.comment.claim.verdict]


@dataclass(frozen=True, slots=True)
class TrackRecord:
    repository: Repository
    rows: Sequence[Row]
    """Newest first."""
    is_replay: bool
    quiet: Sequence[QuietCheck]
    left_out: int = 0
    """Older comments that were not read."""

    @property
    def tally(self) -> Tally:
        return Tally.of(self.rows)

    @property
    def is_live(self) -> bool:
        return any(row.comment.origin == "posted" for row in self.rows)

    @property
    def by_check(self) -> dict[str, Tally]:
        checks = Counter(row.comment.claim.check for row in self.rows).most_common()
        return {check: Tally.of(row for row in self.rows if row.comment.claim.check == check) for check, _ in checks}

    @property
    def by_week(self) -> dict[date, Tally]:
        """The weeks that have a comment, by their first day, newest first."""
        weeks = defaultdict(list)
        for row in self.rows:
            weeks[row.week].append(row)
        return {week: Tally.of(rows) for week, rows in weeks.items()}

    @property
    def median_days_sooner(self) -> float | None:
        """Only where the thread came to the same answer later: a mark says nothing of when it would have."""
        right = [row for row in self.rows if row.outcome.result == "right" and not row.outcome.mark]
        waits = [row.outcome.at - row.comment.claim.made_at for row in right if row.outcome.at]
        days = [wait / timedelta(days=1) for wait in waits if wait > timedelta(0)]
        return statistics.median(days) if days else None

    @property
    def summary(self) -> str:
        if not self.rows:
            return "fixtrail has made no comment yet."
        tally, first, last = self.tally, self.rows[-1].comment.claim.made_at, self.rows[0].comment.claim.made_at
        posted = sum(row.comment.origin == "posted" for row in self.rows)
        deeds = {"posted": posted, "would have posted": tally.total - posted}
        did = " and ".join(f"{verb} {count:,} comment{'s' * (count != 1)}" for verb, count in deeds.items() if count)
        period = f"On {first.date()}" if first.date() == last.date() else f"From {first.date()} to {last.date()}"
        decided = f"{tally.right:,} proved right and {tally.wrong:,} wrong"
        undecided = f" {tally.undecided:,} {'is' if tally.undecided == 1 else 'are'} undecided."
        older = f" {self.left_out:,} older ones are left out." if self.left_out else ""
        return f"{period}, fixtrail {did}: {decided}.{undecided * bool(tally.undecided)}{older}"

    @property
    def earned(self) -> list[str]:
        quiet = {each.check for each in self.quiet}
        return [check for check, tally in self.by_check.items() if tally.has_earned_trust and check not in quiet]

    @property
    def settings_to_go_live(self) -> str | None:
        """YAML that leaves on only the checks that earned it. Stock replies are the maintainers' own words."""
        if not (earned := self.earned):
            return None
        tallies = self.by_check
        lines = [
            f"    {check}: {str(check in earned).lower()}  # {tallies.get(check, 'no comments')}"
            for check in dict.fromkeys([*earned, *tallies, *LEGEND["checks"]])
            if check != "stock-reply"
        ]
        return "\n".join(["mode: live", "diagnosis:", "  checks:", *lines])

    def to_json(self) -> dict[str, object]:
        return {
            "repository": self.repository.name,
            "replay": self.is_replay,
            **asdict(self.tally),
            "left_out": self.left_out,
            "checks": {check: asdict(tally) for check, tally in self.by_check.items()},
            "weeks": {week.isoformat(): asdict(tally) for week, tally in self.by_week.items()},
            "quiet": [each.check for each in self.quiet],
            "settings": self.settings_to_go_live,
            "comments": [self._row_json(row) for row in self.rows],
        }

    def _row_json(self, row: Row) -> dict[str, object]:
        comment, claim = row.comment, row.comment.claim
        return {
            "number": comment.number,
            "url": self.repository.link(comment.number, comment.github_id),
            "made_at": claim.made_at.isoformat(),
            "posted": comment.origin == "posted",
            "check": claim.check,
            "verdict": claim.verdict,
            "comment": comment.text,
            "outcome": row.outcome.result,
            "why": row.outcome.why,
            "ending": row.ending,
        }


def build_record(
    knowledge: Knowledge,
    settings: RepositorySettings,
    *,
    of_replay: bool | None = None,
    numbers: Collection[int] | None = None,
    since: datetime | None = None,
    moment: datetime | None = None,
    most: int | None = MOST_COMMENTS,
) -> TrackRecord:
    """By default it is the record of the running bot, or of the replays where that has said nothing."""
    store = RecordStore(knowledge)
    is_replay = (not store.has(LIVE) and store.has(["replay"])) if of_replay is None else of_replay
    comments = [
        each
        for each in store.said(["replay"] if is_replay else LIVE)
        if (numbers is None or each.number in numbers)
        and (since is None or each.claim.made_at >= since)
        and (moment is None or each.claim.made_at <= moment)
    ]
    read = comments[:most]
    tracker, marks = Tracker(knowledge, moment), marks_on(comments, knowledge.corrections.all(moment))
    rows = []
    for start in range(0, len(read), _BATCH):
        batch = read[start : start + _BATCH]
        tracker.read(number for each in batch for number in (each.number, *each.claim.cited))
        stored = (each for each in batch if each.number in tracker.threads)
        rows += [_row(Case(tracker, each, marks.get(each.id)), settings) for each in stored]
    return TrackRecord(
        knowledge.repository, rows, is_replay, quiet_checks(knowledge, moment), len(comments) - len(read)
    )


def _row(case: Case, settings: RepositorySettings) -> Row:
    outcome, ending = outcome_of(case), case.tracker.ending(case.thread.number)
    replies = [case.said(each) for each in case.remarks if each.source.role == "maintainer"]
    shown = case.comments.get(outcome.comment_id or 0) or next(reversed(replies), None)
    day = case.claim.made_at.astimezone(settings.digest.zone).date()
    week = day - timedelta(days=(day.weekday() - settings.digest.weekday) % 7)
    return Row(case.comment, case.thread, outcome, ending_in_words(ending) if ending else "", shown, week)


def ending_in_words(ending: Resolution) -> str:
    if ending.ending == "fixed":
        fix = ending.fixes[0].fix
        return f"Fixed {'by' if ending.fixes[0].is_change else 'in'} {name_of(fix)}."
    return {
        "duplicate": f"A duplicate of #{ending.duplicate_of}.",
        "answered": "Closed with an answer that helped.",
        "workaround": "Closed with a workaround.",
        "upstream": f"Closed as another project's: `{ending.upstream}`.",
        "declined": "Declined.",
        "timed-out": "Closed for inactivity.",
        "closed": "Closed.",
        "open": "Still open.",
    }[ending.ending]
