"""Checks the pull request or commit that a command names."""

from dataclasses import dataclass

from bot.behaviours.commands.arguments import number_in
from bot.behaviours.commands.call import Call, Reply, phrase
from index.code.evidence import short_commit
from index.code.facts import Fix


@dataclass(frozen=True, slots=True)
class NamedChange:
    fix: Fix
    is_open: bool = False


def change_named(call: Call, argument: str) -> NamedChange | Reply:
    """The change, or the refusal that says why it is none."""
    codebase = call.context.knowledge.codebase
    number = number_in(argument)
    if number is None:
        if codebase.history and codebase.history.find(argument) is None:
            return call.refuse("no-such-commit", what=short_commit(argument))
        return NamedChange(Fix(commits=(argument,)))
    pull = call.look_up(number)
    if pull is None:
        return call.refuse("no-such-thread", what=argument)
    if pull.kind != "pull":
        ending = call.context.knowledge.resolution(number)
        fixes = [named.fix for named in (ending.fixes if ending else ()) if named.fix.pulls]
        return call.refuse(
            "not-a-pull", what=argument, hint=phrase("its-fix", fix=name_of(fixes[0])) if fixes else None
        )
    fix = Fix(pulls=(number,), merge_commits=((number, pull.merge_commit),) if pull.merge_commit else ())
    # Some projects land a pull request by pushing its commit, and GitHub then shows it as closed.
    if pull.state == "closed" and pull.merged_at is None and not codebase.status(fix).merged:
        return call.refuse("never-merged", what=argument)
    return NamedChange(fix, is_open=pull.state == "open")


def name_of(fix: Fix) -> str:
    return ", ".join([*(f"#{number}" for number in fix.pulls), *map(short_commit, fix.commits)])
