"""Weighs the fixes that a thread names: who named each, and what happened next."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from index.code.facts import Fix
from index.git.commits import COMMIT
from index.threads.conversation import Remark
from index.threads.model import Correction, Thread
from index.threads.resolution import NamedFix, Source

# GitHub closes an issue within seconds of the merge that fixes it.
_CLOSED_BY_MERGE = timedelta(minutes=2)
_CLOSED_ON_SUGGESTION = timedelta(days=7)


@dataclass(frozen=True, slots=True)
class Surroundings:
    """What is known outside the thread, as of the same moment."""

    linked: Mapping[int, Thread]
    """The stored threads that it names, or that name it."""
    closing_pulls: Sequence[int] = ()
    corrections: Sequence[Correction] = ()
    package: str = ""
    """The repository's main package."""


def named_fixes(thread: Thread, said: Sequence[Remark], around: Surroundings, timed_out: bool) -> list[NamedFix]:
    """Most credible first: taught by a maintainer, then confirmed, then the latest."""
    closed_at = None if timed_out else thread.closed_at
    claims = [*_from_events(thread, around), *_from_remarks(said, closed_at, around)]
    standing = [claim for claim in claims if not _is_withdrawn(claim, thread, said, closed_at)]
    standing.sort(key=lambda claim: (claim.confirmed, claim.source.created_at), reverse=True)
    ranked = [*_from_corrections(around.corrections, around.package), *standing]
    own = [claim for claim in ranked if not claim.is_foreign]
    # "It works since I upgraded to 1.4" does not outrank a maintainer's "fixed in 1.2".
    versions = sorted((c for c in ranked if c.fix.version), key=lambda claim: claim.source.role != "maintainer")
    own_versions = [claim for claim in versions if not claim.is_foreign]
    version = own_versions[0].fix.version if own_versions else None
    distinct: dict[object, NamedFix] = {}
    for claim in [claim for claim in own if claim.is_change] or own_versions[:1]:
        merges = tuple(
            (n, commit) for n in claim.fix.pulls if n in around.linked and (commit := around.linked[n].merge_commit)
        )
        fix = replace(claim.fix, version=version, merge_commits=merges)
        distinct.setdefault((fix.pulls, fix.commits), replace(claim, fix=fix))
    for claim in (claim for claim in (*versions, *ranked) if claim.is_foreign):
        distinct.setdefault(claim.fix.package or claim.fix, claim)
    return list(distinct.values())


def fix_spelled(subject: str) -> Fix:
    """Reads what `fixed-by` stores: `#12`, a commit, a version, `name==1.2`, `owner/name#12` or `owner/name@commit`."""
    if "==" in subject:
        package, _, version = subject.partition("==")
        return Fix(version=version, package=package)
    if "#" in subject:
        repository, _, number = subject.partition("#")
        return Fix(pulls=(int(number),), repository=repository or None)
    repository, _, name = subject.rpartition("@")
    is_commit = COMMIT.fullmatch(name) and not (len(name) == 8 and name.isdigit())
    return Fix(commits=(name,), repository=repository or None) if is_commit else Fix(version=name)


def _from_corrections(corrections: Sequence[Correction], package: str) -> Iterator[NamedFix]:
    for correction in reversed(corrections):
        if correction.kind != "fixed-by" or not correction.by_maintainer:
            continue
        fix = fix_spelled(correction.subject.removeprefix(f"{package}=="))
        yield NamedFix(fix, Source("maintainer", correction.created_at, correction.comment_id), confirmed=True)


def _from_events(thread: Thread, around: Surroundings) -> Iterator[NamedFix]:
    referring = [event.number for event in thread.events if event.kind == "cross-referenced" and event.number]
    pulls = {
        n: pull for n in (*around.closing_pulls, *referring) if (pull := around.linked.get(n)) and pull.kind == "pull"
    }
    explained: set[int] = set()
    for closing in (event for event in thread.events if event.kind == "closed"):
        merged_then = [n for n, pull in pulls.items() if _merged_just_before(pull, closing.created_at)]
        closers = [closing.number] if closing.number and closing.name != "duplicate" else merged_then[:1]
        explained.update(closers)
        if closers or closing.commit:
            fix = Fix(pulls=tuple(closers)) if closers else Fix(commits=(closing.commit or "",))
            yield NamedFix(fix, Source("event", closing.created_at), confirmed=True)
    for number in around.closing_pulls:
        pull = pulls.get(number)
        if pull and number not in explained and (pull.merged_at or pull.state == "open"):
            source = Source("event", pull.merged_at or pull.created_at)
            yield NamedFix(Fix(pulls=(number,)), source, confirmed=pull.merged_at is not None)


def _merged_just_before(pull: Thread, closed_at: datetime) -> bool:
    return pull.merged_at is not None and -timedelta(seconds=5) <= closed_at - pull.merged_at <= _CLOSED_BY_MERGE


def _from_remarks(said: Sequence[Remark], closed_at: datetime | None, around: Surroundings) -> Iterator[NamedFix]:
    for position, remark in enumerate(said):
        answers = [later for later in said[position:] if later.by_reporter][:2]
        confirmed = any(answer.says("confirms") and not answer.says("still_failing") for answer in answers)
        for fix in remark.statement.fixes:
            if (remark.is_trusted or confirmed) and (usable := _without_issues(fix, around)):
                yield NamedFix(usable, remark.source, confirmed)
        for fix in remark.statement.suggested_fixes:
            usable = _without_issues(fix, around)
            if usable and (confirmed or (remark.is_trusted and _closed_on(usable, remark, closed_at, around))):
                yield NamedFix(usable, remark.source, confirmed)
        for fix in remark.statement.doubted_fixes:
            if confirmed and (usable := _without_issues(fix, around)):
                yield NamedFix(usable, remark.source, confirmed)


def _without_issues(fix: Fix, around: Surroundings) -> Fix | None:
    """The fix without the numbers that are issues, or pull requests that were closed unmerged."""
    pulls = tuple(number for number in fix.pulls if fix.repository or _can_be_fix(around.linked.get(number)))
    return replace(fix, pulls=pulls) if pulls or fix.commits or fix.version else None


def _can_be_fix(thread: Thread | None) -> bool:
    return thread is None or (thread.kind == "pull" and (thread.state == "open" or thread.merged_at is not None))


def _closed_on(fix: Fix, remark: Remark, closed_at: datetime | None, around: Surroundings) -> bool:
    merges = [pull.merged_at for number in fix.pulls if (pull := around.linked.get(number)) and pull.merged_at]
    if closed_at is None or not merges:
        return False
    return (
        timedelta(0) <= closed_at - max(*merges, remark.source.created_at - _CLOSED_BY_MERGE) <= _CLOSED_ON_SUGGESTION
    )


def _is_withdrawn(claim: NamedFix, thread: Thread, said: Sequence[Remark], closed_at: datetime | None) -> bool:
    made = claim.source.created_at
    later = [remark for remark in said if remark.source.created_at > made and remark.is_trusted]
    if any(_overlaps(claim.fix, denied) for remark in later for denied in remark.statement.denied_fixes):
        return True
    if any(event.kind == "reopened" and event.created_at > made for event in thread.events):
        return True
    if claim.source.role == "event":
        return False
    verdicts = [remark for remark in later if remark.says("still_failing") or remark.says("confirms")]
    disputed = bool(verdicts) and verdicts[-1].says("still_failing")
    return disputed and not (closed_at and closed_at > verdicts[-1].source.created_at)


def _overlaps(one: Fix, other: Fix) -> bool:
    same_version = one.version is not None and (one.package, one.version) == (other.package, other.version)
    return same_version or (
        one.repository == other.repository and bool({*one.pulls, *one.commits} & {*other.pulls, *other.commits})
    )
