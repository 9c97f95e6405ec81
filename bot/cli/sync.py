"""The `sync` command: loads a repository from GitHub."""

from functools import partial
from typing import Annotated

import typer

from bot.cli.output import JsonFlag, console, messages, print_json, progress_bars
from bot.cli.workspace import RepositoryName, open_workspace


def sync(
    name: RepositoryName,
    full: Annotated[bool, typer.Option("--full", help="Read every thread again, not only what changed.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Load a repository's code, issues and pull requests from GitHub, as the App or with GITHUB_TOKEN."""
    from bot.cli.github import open_from_here
    from bot.sync.foreground import ForegroundSync

    with open_workspace() as workspace:
        workspace.settings.default_to_public_index()
        with progress_bars() as progress:
            synced = ForegroundSync(workspace, partial(messages.print, soft_wrap=True), progress).run(name, full=full)
        knowledge = open_from_here(workspace, synced.repository)[1].knowledge
        knowledge.update_index()
        knowledge.changes.read_ahead()
        result = {
            "repository": synced.repository.name,
            "issues": len(knowledge.threads.numbers("issue")),
            "pulls": len(knowledge.threads.numbers("pull")),
            "releases": len(knowledge.codebase.releases()),
            "read": synced.read,
            "requests": synced.requests,
        }
    if as_json:
        print_json(result)
        return
    summary = (
        "{repository} is up to date. Issues: {issues:,}, pull requests: {pulls:,}, releases: {releases:,}.\n"
        "Threads read: {read:,}, in {requests:,} requests.\n"
        "To see what the bot would have said: fixtrail replay {repository}"
    )
    console.print(summary.format(**result), soft_wrap=True)
