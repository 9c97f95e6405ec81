"""A repository on the fake GitHub in which days pass, with a stale bot and the whole of fixtrail."""

from datetime import timedelta

from bot.behaviours.stale.guard import SWEEP
from bot.behaviours.stale.holds import HoldStore
from bot.settings.file import SETTINGS_PATH
from tests.support.git_repository import GitRepository

QUESTION = "Could you share the command that you ran?"
ANSWER = "It is `serve --tp 2`, on two cards."
PROMISE = "I'll look into this."


class Simulation:
    def __init__(self, bot, folder, stale_bot, *, settings=None, files=None, installed=True):
        self.bot, self.stale_bot, self.clock = bot, stale_bot, bot.github.clock
        history = GitRepository(folder)
        history.commit("Start", {"README.md": "An engine", **(stale_bot.files if files is None else files)})
        self.repository = bot.github.create_repository(git=history.path, installed=False)
        if settings:
            self.repository.set_file(SETTINGS_PATH, settings)
        bot.service.clock = self.clock.now
        if installed:
            self.install()

    def install(self):
        self.repository.install()
        self.bot.work()
        self.clock.advance(minutes=1)

    @property
    def holds(self):
        return HoldStore(self.bot.workspace.database, self.bot.stored(self.repository).id)

    def report(self, title="The server crashes", body="It stops on the first request.", **details):
        issue = self.repository.open_issue(title, body, **details)
        self.settle()
        return issue

    def say(self, issue, words, by="reporter"):
        comment = issue.comment(words, by=by)
        self.settle()
        return comment

    def settle(self):
        self.bot.work()
        self.clock.advance(minutes=1)

    def pass_days(self, days, *, step=1):
        """The stale bot runs before the sweep, which is the worse order for the guard."""
        for _ in range(0, days, step):
            self.clock.advance(days=step)
            self.run_stale_bot()
            self.bot.run(SWEEP, self.repository)
            self.clock.advance(minutes=1)

    def run_stale_bot(self):
        for issue in list(self.repository.issues.values()):
            if issue.state == "open" and not issue.is_pull:
                self.stale_bot.visit(issue)

    def writes_on(self, issue):
        """All that fixtrail did there, oldest first."""
        return [what for _, what in self._dated_writes(issue)]

    def interventions_on(self, issue):
        """When it stepped in. Writes that belong together count once."""
        times = [when for when, _ in self._dated_writes(issue)]
        return [when for index, when in enumerate(times) if not index or when - times[index - 1] > timedelta(hours=1)]

    def _dated_writes(self, issue):
        login = self.bot.github.app.login
        done = [(e.id, e.created_at, f"{e.kind} {e.name or ''}".strip()) for e in issue.events if e.actor == login]
        said = [(comment.id, comment.created_at, "commented") for comment in issue.comments_by(login)]
        return [(when, what) for _, when, what in sorted(done + said)]


def was_ever_closed(issue):
    return any(event.kind == "closed" for event in issue.events)
