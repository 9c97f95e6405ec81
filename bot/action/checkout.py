"""Makes the workflow's checkout show the default branch as GitHub has it now."""

from contextlib import closing
from pathlib import Path

from index.git.command import Git, GitError
from signatures import FixtrailError


def prepare_checkout(folder: Path, default_branch: str, tip: str) -> bool:
    """Point `origin/HEAD` at the branch's tip, and return whether the checkout has that commit.

    actions/checkout does not note which branch is the default, and sets it back to the commit of a re-run's event.
    """
    advice, branch = (
        "run actions/checkout before this action, with `fetch-depth: 0`",
        f"refs/remotes/origin/{default_branch}",
    )
    with closing(Git(folder)) as git:
        try:
            is_whole = not git.shallow_commits() and git.find_commit(branch)
        except GitError as error:
            raise FixtrailError(f"{error}; {advice}") from None
        if not is_whole:
            raise FixtrailError(f"the checkout lacks the history of the default branch; {advice}")
        if has_tip := bool(git.find_commit(tip)):
            git.run("update-ref", branch, tip)
        git.run("symbolic-ref", "refs/remotes/origin/HEAD", branch)
    return has_tip
