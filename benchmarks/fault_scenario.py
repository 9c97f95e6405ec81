"""The project and the traffic of the fault run, with the comments that each issue deserves."""

import random
import string
from collections.abc import Iterator

from tests.support.git_repository import GitRepository

PACKAGE = "stormserve"
UPGRADE = f"**Fixed in {PACKAGE} 1.1.0.**"
AWAITED = f"**Fixed in {PACKAGE} 1.2.0.**"
NEWS = f"**The fix is released in {PACKAGE} 1.2.0**"
MOST_LATE = 10
"""The bot tells only 20 issues of a release in half an hour, and a run does not wait for the next turn."""


class Scenario:
    """Each bug has a resolved issue and a fix. Most are released in 1.1.0; a few come in 1.2.0, during the run."""

    def __init__(self, github, folder, seed: int, bugs: int, reports_per_bug: int = 2):
        self._random = random.Random(seed)
        self._names = ["".join(self._random.choices(string.ascii_lowercase, k=9)) for _ in range(bugs)]
        self._late = self._names[: min(max(bugs // 20, 1), MOST_LATE)]
        self._unreported = self._names[len(self._late) :] * reports_per_bug
        self._random.shuffle(self._unreported)
        self.git = GitRepository(folder)
        self.repository = github.create_repository(f"example/{PACKAGE}", git=self.git.path, installed=False)
        self._write_history()
        guarded = github.create_repository("guarded/app", installed=False, private=True)
        guarded.refusal = "Resource protected by organization SAML enforcement."
        guarded.open_issue("Downstream", f"See {self.repository.name}#1.")
        self.deserved = {number: [] for number in self.repository.issues}
        """How each of the bot's comments should begin, by issue."""

    def report_unreleased_bugs(self) -> list:
        originals = [issue for issue in self.repository.issues.values() if issue.author == "early-reporter"]
        self.deserved |= {issue.number: [NEWS] for issue in originals[-len(self._late) :]}
        return [self._open(f"{name} fails", _report(name), [AWAITED, NEWS]) for name in self._late]

    def release(self) -> None:
        self.git.tag("v1.2.0")
        self.repository.publish_release("v1.2.0")

    def traffic(self, with_switches: str | None = None) -> Iterator[None]:
        """Does one thing on GitHub at each step, for ever. Several people's stories run at once.

        Given the bot's login, maintainers also mute issues and delete its comments.
        """
        self._login, self.muted = with_switches, 0
        stories = [self._story() for _ in range(6)]
        while True:
            position = self._random.randrange(len(stories))
            try:
                yield next(stories[position])
            except StopIteration:
                stories[position] = self._story()

    def _story(self) -> Iterator[None]:
        kinds = [self._plain_report, self._late_traceback, self._edited_report, self._second_user, None, None]
        kinds += [self._muted_report, self._deleted_comment] if self._login else []
        kind = self._random.choice(kinds)
        return kind(self._unreported.pop()) if kind and self._unreported else self._question()

    def _plain_report(self, name):
        issue = self._open(f"{name} fails", _report(name), [UPGRADE])
        yield
        issue.label("bug")
        yield
        issue.edit(title=f"{name} fails at start")
        yield

    def _late_traceback(self, name):
        issue = self._open(f"{name} fails", "It stops.", [])
        yield
        issue.comment("Please paste the traceback.", by="maintainer")
        yield
        issue.comment(_report(name), by=issue.author)
        self.deserved[issue.number].append(UPGRADE)
        yield

    def _edited_report(self, name):
        issue = self._open(f"{name} fails", "Log to follow.", [])
        yield
        issue.edit(body=_report(name))
        self.deserved[issue.number].append(UPGRADE)
        yield

    def _second_user(self, name):
        issue = self._open(f"{name} fails", _report(name), [UPGRADE])
        yield
        issue.comment(f"Same here.\n\n{_report(name)}", by="second-user")
        self.deserved[issue.number].append(UPGRADE)
        yield

    def _muted_report(self, name):
        issue = self._open(f"{name} fails", "Log to follow.", [])
        yield
        issue.comment("/fixtrail mute", by="maintainer")
        self.muted += 1
        yield
        issue.edit(body=_report(name))
        yield

    def _deleted_comment(self, name):
        issue = self._open(f"{name} fails", _report(name), [UPGRADE])
        while not (posted := issue.comments_by(self._login)):
            yield
        posted[0].delete()
        self.deserved[issue.number] = []
        yield
        issue.edit(body=f"{_report(name)}\nStill so.")
        yield

    def _question(self):
        issue = self._open("How do I change the port?", "The manual does not say.", [])
        yield
        issue.comment("Pass --port.", by="maintainer")
        yield
        if issue.number % 2:
            issue.close()
        else:
            self.repository.open_pull("Document the port", f"Fixes #{issue.number}").merge(by="mergify[bot]")
        yield

    def _open(self, title: str, body: str, deserved: list[str]):
        issue = self.repository.open_issue(title, body, by=f"reporter-{self.repository.next_number()}")
        self.deserved[issue.number] = deserved
        return issue

    def _write_history(self) -> None:
        files = {"pyproject.toml": f'[project]\nname = "{PACKAGE}"\n', f"{PACKAGE}/__init__.py": ""}
        files[".github/stale.yml"] = "daysUntilStale: 0\n"  # left behind by a bot that no longer runs
        self.git.commit("Start", files | {f"{PACKAGE}/{name}.py": _module(name) for name in self._names})
        self.git.tag("v1.0.0")
        for name in self._names[len(self._late) :]:
            self._fix(name)
        self.git.tag("v1.1.0")
        for name in self._late:
            self._fix(name)

    def _fix(self, name: str) -> None:
        issue = self.repository.open_issue(f"Loading {name} stops", _report(name), by="early-reporter")
        pull = self.repository.open_pull(f"Give {name} a default", f"Fixes #{issue.number}")
        fixed = f'DEFAULTS = {{"{name}_size": 8}}\n\n\n' + _module(name).replace("(config)\n", "(DEFAULTS | config)\n")
        self.git.commit(f"{pull.title} (#{pull.number})", {f"{PACKAGE}/{name}.py": fixed})
        pull.merge(self.git.sha())


def _module(name: str) -> str:
    return f"""\
def load_{name}(config):
    return read_{name}(config)


def read_{name}(config):
    return config["{name}_size"]
"""


def _report(name: str) -> str:
    return f"""\
{PACKAGE}==1.0.0

```
Traceback (most recent call last):
  File "/opt/venv/lib/python3.11/site-packages/{PACKAGE}/{name}.py", line 2, in load_{name}
    return read_{name}(config)
  File "/opt/venv/lib/python3.11/site-packages/{PACKAGE}/{name}.py", line 6, in read_{name}
    return config["{name}_size"]
KeyError: '{name}_size'
```
"""
