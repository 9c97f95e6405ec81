"""Which releases a recorded cause has broken, with its backports, its fix and its revert."""

from dataclasses import dataclass
from datetime import datetime

from index.code.evidence import short_commit
from index.code.facts import Fix
from index.code.versions import release_order
from index.code_knowledge import CodeKnowledge
from index.git.commits import Commit
from index.git.history import History
from index.threads.named_fixes import fix_spelled

_MOST_RELEASES = 300
_MOST_LISTED = 5


@dataclass(frozen=True, slots=True)
class Affected:
    cause: str
    """As `#12`, or a short hash."""
    released_in: str | None = None
    """The first release with the cause, which may have its fix as well."""
    is_sure: bool = True
    """False where git cannot tell whether a release has the cause or the fix."""
    broken_from: str | None = None
    last_good: str | None = None
    """The release before `broken_from`."""
    fixed_in: str | None = None
    """The next release that is shown to have a fix, or to be without the cause again."""
    also_in: tuple[str, ...] = ()
    """Higher releases that are broken all the same, as when the fix was only backported so far."""
    fixes: tuple[Fix, ...] = ()
    is_fix_merged: bool = False
    revert: Commit | None = None


def recorded_cause(knowledge: CodeKnowledge, issue: int, moment: datetime | None = None) -> Fix | None:
    """Return the change that a maintainer last named with `/fixtrail caused-by`."""
    said = [
        each for each in knowledge.corrections.about(issue, moment) if each.kind == "caused-by" and each.by_maintainer
    ]
    if not said:
        return None
    cause = fix_spelled(said[-1].subject)
    pulls = knowledge.threads.get_many(cause.pulls, moment).values()
    return Fix(
        cause.pulls, cause.commits, tuple((each.number, each.merge_commit) for each in pulls if each.merge_commit)
    )


def affected_by(knowledge: CodeKnowledge, cause: Fix, issue: int, moment: datetime | None = None) -> Affected | None:
    """Return None where git does not have the cause."""
    codebase, ending = knowledge.codebase, knowledge.resolution(issue, moment)
    status = codebase.status(cause, moment)
    if codebase.history is None or not (status.merged or status.reverted):
        return None
    fixes = tuple(
        each.fix
        for each in (ending.fixes if ending else ())
        if each.is_vouched_for and each.fix.pulls != (cause.pulls or None)
    )
    merged = tuple(fix for fix in fixes if not _is_awaited(knowledge, fix, moment))
    releases = [each.version for each in codebase.releases(moment) if not release_order(each.version).is_prerelease]
    first = release_order(status.first_release) if status.first_release else None
    later = [version for version in releases if first and release_order(version) >= first][:_MOST_RELEASES]

    def is_broken(version: str) -> bool | None:
        build = codebase.build_of(version, moment)
        has_cause = codebase.contains(cause, build, moment).answer
        mended = {codebase.contains(fix, build, moment).answer for fix in merged}
        if has_cause == "lacks" or "contains" in mended:
            return False
        return None if "unknown" in {has_cause, *mended} else True

    states = {version: is_broken(version) for version in later}
    broken = [version for version in later if states[version]]
    fixed_in = (
        next((each for each in later[later.index(broken[0]) :] if states[each] is False), None) if broken else None
    )
    earlier = releases[: releases.index(broken[0])][-1:] if broken else releases[-1:] if not later else []
    return Affected(
        cause=f"#{cause.pulls[0]}" if cause.pulls else short_commit(cause.commits[0]),
        released_in=status.first_release,
        is_sure=None not in states.values(),
        broken_from=next(iter(broken), None),
        last_good=next((version for version in earlier if is_broken(version) is False), None),
        fixed_in=fixed_in,
        also_in=tuple(each for each in broken if fixed_in and release_order(each) > release_order(fixed_in))[
            :_MOST_LISTED
        ],
        fixes=merged,
        is_fix_merged=any(codebase.status(fix, moment).merged for fix in fixes),
        revert=_revert_of(codebase.history, cause, moment) if status.reverted else None,
    )


def _is_awaited(knowledge: CodeKnowledge, fix: Fix, moment: datetime | None) -> bool:
    """Whether a fix is only pull requests that are not merged, so that no release has it."""
    pulls = knowledge.threads.get_many(fix.pulls, moment).values()
    return bool(pulls) and not (any(each.merged_at for each in pulls) or knowledge.codebase.status(fix, moment).merged)


def _revert_of(history: History, cause: Fix, moment: datetime | None) -> Commit | None:
    originals = [each for pull in cause.pulls for each in history.with_pull(pull)]
    originals += filter(
        None, (history.find(sha, moment) for sha in (*cause.commits, *dict(cause.merge_commits).values()))
    )
    names = [name for each in originals for name in (f"reverts commit {each.sha}", f'Revert "{each.subject}"')]
    reverts = (each for each in reversed(history.commits(moment)) if each.subject.lower().startswith("revert"))
    return next((each for each in reverts if any(name in f"{each.subject}\n{each.body}" for name in names)), None)
