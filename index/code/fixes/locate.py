"""The commits that make up a fix."""

from dataclasses import dataclass, replace
from datetime import datetime

from index.code.evidence import Evidence, evidence, short_commit
from index.code.facts import Fix
from index.code.fixes import messages
from index.git.commits import COMMIT, Commit
from index.git.history import History

_MAX_REBASED_COMMITS = 250


@dataclass(frozen=True, slots=True)
class Located:
    commits: tuple[Commit, ...] = ()
    missing: tuple[Evidence, ...] = ()
    """A sentence for each part of the fix that was not found."""

    @property
    def runs(self) -> list[list[Commit]]:
        """The commits in consecutive runs. Each run is one change, since a later commit may correct an earlier one."""
        runs: list[list[Commit]] = []
        for commit in self.commits:
            if runs and (commit.parent, commit.pull) == (runs[-1][-1].sha, runs[-1][-1].pull):
                runs[-1].append(commit)
            else:
                runs.append([commit])
        return runs


def locate(fix: Fix, history: History, moment: datetime | None) -> Located:
    merge_commits = dict(fix.merge_commits)
    commits: list[Commit] = []
    missing = []
    for number in fix.pulls:
        found = _commits_of_pull(history, number, merge_commits.get(number))
        if found and all(_had_merged(history, commit, moment) for commit in found):
            commits += [replace(commit, pull=commit.pull or number) for commit in found]
        else:
            missing.append(evidence("unknown-pull", number=number))
    for name in map(str.lower, fix.commits):
        if commit := history.find(name, moment):
            commits.append(commit)
        else:
            missing.append(
                evidence("unknown-commit", sha=short_commit(name))
                if COMMIT.fullmatch(name)
                else evidence("not-a-version")
            )
    if missing and history.refs.shallow:
        missing.append(evidence("shallow-clone"))
    return Located(tuple({commit.sha: commit for commit in commits}.values()), tuple(missing))


def _commits_of_pull(history: History, number: int, merge_commit: str | None) -> list[Commit]:
    merged = history.find(merge_commit.lower()) if merge_commit else None
    if merged and merged.pull == number:
        return [merged]
    if merged:
        rebased = _rebased_commits(history, number)
        return rebased if merged in rebased else [merged]
    return _commits_named(history, number) or _rebased_commits(history, number)


def _commits_named(history: History, number: int) -> list[Commit]:
    """Those with the number in their subjects. A repeated subject is a copy, which the original's trail will find."""
    named = history.with_pull(number)
    on_trunk = [commit for commit in named if history.position(commit.sha) is not None]
    merged = [commit for commit in named if history.landing(commit.sha) is not None]
    candidates = on_trunk or merged or [commit for commit in named if _is_tagged(history, commit)][:1]
    candidates = [commit for commit in candidates if not messages.is_revert(commit)] or candidates
    originals: dict[str, Commit] = {}
    for commit in candidates:
        originals.setdefault(commit.subject, commit)
    return list(originals.values())


def _is_tagged(history: History, commit: Commit) -> bool:
    """Whether a tag has the commit.

    Anybody's unmerged commit can end in a number, and may have been read because a report named it.
    """
    return any(history.is_ancestor(commit.sha, tag.commit) for tag in history.refs.tags)


def _rebased_commits(history: History, number: int) -> list[Commit]:
    """The commits of a rebased pull request, found by the subjects and dates of a mirror's own copies."""
    head_sha = history.git.find_commit(f"refs/pull/{number}/head")
    head = history.find(head_sha) if head_sha else None
    if head is None:
        return []
    if history.landing(head.sha) is not None:
        return [head]
    fork, proposed = history.branch(head.sha)
    wanted = {(commit.subject, commit.authored) for commit in proposed if len(commit.parents) == 1}
    if len(wanted) > _MAX_REBASED_COMMITS:
        return []
    landed = [commit for commit in history.trunk[fork + 1 :] if (commit.subject, commit.authored) in wanted]
    return landed if len(landed) == len(wanted) else []


def _had_merged(history: History, commit: Commit, moment: datetime | None) -> bool:
    landing = history.landing(commit.sha)
    if landing is not None:
        return landing < history.length(moment)
    return moment is None or commit.date <= moment
