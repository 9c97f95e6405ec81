"""A repository: its threads, files, releases, collaborators and installation."""

import hashlib
import subprocess
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from tests.support.fake_github import payloads
from tests.support.fake_github.app import Installation
from tests.support.fake_github.changes import change
from tests.support.fake_github.issue import FakeIssue


@dataclass
class FakeRelease:
    id: int
    tag: str
    body: str
    prerelease: bool
    published_at: datetime


class FakeRepository:
    def __init__(self, github, name: str, git: Path | None, private: bool):
        self.github = github
        self.id = github.next_id() % 1_000_000_000  # GraphQL shows it as a 32-bit Int
        self.name = name
        self.former_names: list[str] = []
        self.private = private
        self.refusal = "Resource not accessible by integration"
        """What a timeline says in place of one of its threads, if it is private."""
        self.archived = False
        self.has_issues = True
        self.default_branch = "main"
        self.created_at = github.clock.now()
        self.installation: Installation | None = None
        self.issues: dict[int, FakeIssue] = {}
        """Pull requests too."""
        self.gone: dict[int, FakeIssue | None] = {}
        """Where each transferred issue went; None for a deleted one."""
        self.labels: dict[str, str] = {}
        """By name in lower case."""
        self.files: dict[str, bytes] = {}
        self.caches: dict[int, str] = {}
        """The key of each of the workflows' caches, by its id, oldest first."""
        self.releases: list[FakeRelease] = []
        self.roles = {"maintainer": "write"}
        self._private_members: set[str] = set()
        self._git = git

    @property
    def owner(self) -> str:
        return self.name.partition("/")[0]

    @property
    def clone_url(self) -> str:
        return f"{self.github.url}/{self.name}.git"

    @property
    def git(self) -> Path:
        """What is served over HTTP: the folder given at creation, or else an empty repository."""
        if self._git is None:
            self._git = self.github.folder / f"{self.id}.git"
            subprocess.run(["git", "init", "--quiet", "--bare", "-b", self.default_branch, self._git], check=True)
        return Path(self._git)

    def tip(self) -> str | None:
        command = ["git", "-C", self.git, "rev-parse", "--quiet", "--verify", f"refs/heads/{self.default_branch}"]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None

    def open_issue(self, title="A report", body="", by="reporter", *, labels=(), number=None) -> FakeIssue:
        return self._open(title, body, by, labels, number, is_pull=False)

    def open_pull(self, title="A change", body="", by="maintainer", *, labels=(), number=None) -> FakeIssue:
        return self._open(title, body, by, labels, number, is_pull=True)

    def set_role(self, login: str, role: str, *, private: bool = False) -> None:
        """`read`, `triage`, `write`, `maintain` or `admin`. A private member's comments show no association."""
        self.roles[login] = role
        if private:
            self._private_members.add(login)

    def association_of(self, login: str | None) -> str:
        return "MEMBER" if self.roles.get(login, "read") != "read" and login not in self._private_members else "NONE"

    def create_label(self, name: str) -> str:
        return self.labels.setdefault(name.lower(), name)

    def next_number(self) -> int:
        return max([0, *self.issues, *self.gone]) + 1

    @change
    def set_file(self, path: str, content: str | bytes | None, by="maintainer") -> None:
        """A push to the default branch, as the contents API shows it; git is not touched. None removes the file."""
        touched = {"added": [], "modified": [], "removed": []}
        touched["removed" if content is None else "modified" if path in self.files else "added"].append(path)
        if content is None:
            del self.files[path]
        else:
            self.files[path] = content.encode() if isinstance(content, str) else content
        self.push(by=by, **touched)

    @change
    def push(self, ref: str | None = None, by="maintainer", *, added=(), modified=(), removed=()) -> None:
        """Announce commits that the test has made in the git folder."""
        sha = hashlib.sha1(str(self.github.next_id()).encode()).hexdigest()
        commit = {"id": sha, "message": "Update", "added": [*added], "modified": [*modified], "removed": [*removed]}
        details = {"ref": ref or f"refs/heads/{self.default_branch}", "after": sha, "head_commit": commit}
        self.github.webhooks.about(self, "push", None, by, commits=[commit], **details)

    @change
    def publish_release(self, tag: str, body="", by="maintainer", *, prerelease=False) -> FakeRelease:
        """The tag itself is the test's to make, in the git folder."""
        release = FakeRelease(self.github.next_id(), tag, body, prerelease, self.github.clock.now())
        self.releases.append(release)
        self.github.webhooks.about(self, "create", None, by, ref=tag, ref_type="tag")
        for action in ("published", "prereleased" if prerelease else "released"):
            self.github.webhooks.about(self, "release", action, by, release=payloads.release(self, release))
        return release

    @change
    def install(self) -> Installation:
        """An owner's first repository creates the installation; later ones are added to it."""
        app = self.github.app
        existing = next((each for each in app.installations.values() if each.owner == self.owner), None)
        installation = existing or Installation(self.github, self.github.next_id(), self.owner, dict(app.permissions))
        app.installations[installation.id] = self.installation = installation
        installation.repositories.append(self)
        if existing:
            self.github.webhooks.about_installation(installation, "added", added=[self])
        else:
            self.github.webhooks.about_installation(installation, "created")
        return installation

    @change
    def uninstall(self) -> None:
        self.installation.repositories.remove(self)
        self.github.webhooks.about_installation(self.installation, "removed", removed=[self])
        self.installation = None

    @change
    def rename(self, name: str, by="maintainer") -> None:
        """Takes OWNER/NAME. Another owner makes it a transfer, into that owner's installation if there is one."""
        old_owner, old_name = self.name.split("/")
        self.former_names.append(self.name)
        self.name = name
        if self.owner == old_owner:
            self.github.webhooks.about(
                self, "repository", "renamed", by, changes={"repository": _was("name", old_name)}
            )
            return
        if self.installation:
            self.uninstall()
        if any(each.owner == self.owner for each in self.github.app.installations.values()):
            self.install()
        changes = _was("owner", {"user": payloads.account(self.github, old_owner)})
        self.github.webhooks.about(self, "repository", "transferred", by, changes=changes)

    @change
    def archive(self, by="maintainer") -> None:
        self.archived = True
        self.github.webhooks.about(self, "repository", "archived", by)

    @change
    def delete(self, by="maintainer") -> None:
        self.github.webhooks.about(self, "repository", "deleted", by)
        if self.installation:
            self.uninstall()
        self.github.repositories.remove(self)

    @change
    def _open(self, title, body, by, labels, number, *, is_pull) -> FakeIssue:
        now = self.github.clock.now()
        number = number or self.next_number()
        issue = FakeIssue(self, self.github.next_id(), number, title, body or None, by, now, now, is_pull=is_pull)
        issue.association = self.association_of(by)
        self.issues[number] = issue
        issue.refer_to_others(body, by)
        issue.announce("opened", by)
        issue.label(*labels, by=by)
        return issue


def _was(name: str, value: object) -> dict:
    return {name: {"from": value}}
