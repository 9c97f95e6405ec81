"""`backlog --post`: the preview, the confirmation, and as much of the sending as the cap allows now."""

import sys
from collections.abc import Sequence

import typer

from bot.behaviours.backlog.judge import Judged
from bot.behaviours.backlog.posting import due_comments, release, seconds_to_wait
from bot.behaviours.digest.words import one_line
from bot.cli.github import open_from_here
from bot.cli.output import messages
from bot.jobs import tasks
from bot.jobs.job import Later
from bot.runtime.repository import send
from bot.workspace import Workspace
from index.store.repositories import Repository
from signatures import FixtrailError


class Posting:
    def __init__(self, workspace: Workspace, repository: Repository) -> None:
        """Fails at once where nothing could be posted."""
        if repository.github_id is None:
            raise FixtrailError(f"--post needs the issues as GitHub has them: run `fixtrail sync {repository.name}`")
        self._service, self.context = open_from_here(workspace, repository)
        if self.context.outbox.shadow:
            raise FixtrailError(
                f"{repository.name} is in shadow mode, in its settings or its workflow; go live before --post"
            )

    def run(self, issues: Sequence[Judged], *, is_confirmed: bool) -> None:
        """Comments that an earlier run confirmed are sent without asking again."""
        outbox, titles = self.context.outbox, {each.thread.number: each.thread.title for each in issues}
        confirmed = [entry.action for entry in outbox.entries(state="deferred")]
        due = [action for action in due_comments(self.context, issues) if action not in confirmed]
        for action in due:
            messages.rule(f"#{action.number} {one_line(titles[action.number], 60)}", align="left")
            messages.print(f"{action.body}\n", soft_wrap=True)
        if due and not (is_confirmed or self._asks(len(due))):
            messages.print("Nothing was posted.")
            return
        for action in due:
            outbox.record(action, deferred=True)
        self._report(self._send())

    def _asks(self, count: int) -> bool:
        question = f"Post {'this comment' if count == 1 else f'these {count:,} comments'} as {self.context.login}?"
        try:
            return typer.confirm(question, err=True)
        except typer.Abort:
            if sys.stdin.isatty():
                raise
            raise FixtrailError("nothing was posted: --post asks first, and --yes answers for a script") from None

    def _send(self) -> int:
        context, sent = self.context, 0
        try:
            for number in {entry.action.number for entry in context.outbox.entries(state="pending")}:
                send(self._service, context.repository, number)
            for entry in context.outbox.entries(state="deferred"):
                if seconds_to_wait(context):
                    break
                if release(context, entry):
                    send(self._service, context.repository, entry.action.number)
                    sent += 1
        except Later as later:
            messages.print(f"Stopped for now: {later}.")
        return sent

    def _report(self, sent: int) -> None:
        context = self.context
        waiting = len(context.outbox.entries(state="deferred"))
        messages.print(f"Posted {sent:,}." if sent or waiting else "No comment is due.")
        if waiting and self._service.installations.of(context.repository):
            context.jobs.add(tasks.BACKLOG, context.repository.github_id)
            messages.print(f"{waiting:,} wait behind new issues and the hourly cap. The server sends them.")
        elif waiting:
            messages.print(f"{waiting:,} wait for the hourly cap. Run this again in an hour to go on.")
