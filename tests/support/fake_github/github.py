"""The fake's root: its server, its repositories and what it has been asked."""

import itertools
import re
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from tests.support.fake_github.app import PERMISSIONS, App, Caller
from tests.support.fake_github.clock import Clock
from tests.support.fake_github.faults import Faults
from tests.support.fake_github.http import Request
from tests.support.fake_github.repository import FakeRepository
from tests.support.fake_github.server import Server
from tests.support.fake_github.webhooks import Webhooks

# Real comment ids no longer fit in 32 bits.
FIRST_ID = 3_000_001_000


class FakeGitHub:
    """Listens from the moment it is made. `url` is both the API and the web site; `url/api/v3` works too."""

    def __init__(self):
        self.clock = Clock()
        self.app = App(self)
        self.faults = Faults()
        self.webhooks = Webhooks(self)
        self.repositories: list[FakeRepository] = []
        self.attachments: dict[int, bytes] = {}
        self.requests: list[Request] = []
        self.graphql_schema = None
        """Set it to run queries on another schema than our own excerpt, such as the published one."""
        self._ids = itertools.count(FIRST_ID)
        self._lock = threading.RLock()
        self._local = threading.local()
        self._folder = tempfile.TemporaryDirectory(prefix="fake-github-")
        self.folder = Path(self._folder.name)
        self._server = Server(self)
        self.url = self._server.url

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.stop()
        self._folder.cleanup()

    def create_repository(self, name="acme/engine", *, git=None, installed=True, private=False) -> FakeRepository:
        """`git` is a checkout or a bare repository, served as it is at `clone_url`."""
        repository = FakeRepository(self, name, git, private)
        self.repositories.append(repository)
        if installed:
            repository.install()
        return repository

    def find_repository(self, name: str) -> FakeRepository | None:
        """By its name, or else by a former one."""
        current = [each for each in self.repositories if each.name.lower() == name.lower()]
        renamed = [each for each in self.repositories if name.lower() in map(str.lower, each.former_names)]
        return next(iter(current + renamed), None)

    def environment(self) -> dict[str, str]:
        """The variables that make fixtrail this fake's App."""
        key_file = self.folder / "private-key.pem"
        key_file.touch(mode=0o600)
        key_file.write_text(self.app.private_key)
        return {
            "FIXTRAIL_GITHUB_API_URL": self.url,
            "FIXTRAIL_APP_ID": str(self.app.id),
            "FIXTRAIL_PRIVATE_KEY_FILE": str(key_file),
            "FIXTRAIL_WEBHOOK_SECRET": self.app.webhook_secret,
            "FIXTRAIL_ALLOWED_OWNERS": "acme example guarded other",
        }

    def token(self, login="maintainer", permissions=None) -> str:
        """A personal token; for "github-actions[bot]", a workflow's."""
        granted = dict.fromkeys(PERMISSIONS, "write") if permissions is None else permissions
        return self.app.issue_token(Caller(login, permissions=granted))

    def attach(self, name: str, content: str | bytes) -> str:
        """Upload a file as a reporter does, and return the link to paste in an issue."""
        file_id = self.next_id()
        self.attachments[file_id] = content.encode() if isinstance(content, str) else content
        return f"{self.url}/user-attachments/files/{file_id}/{quote(name)}"

    def requests_to(self, method: str | None = None, path: str = "") -> list[Request]:
        """`path` is a regular expression, searched for."""
        return [each for each in self.requests if method in (None, each.method) and re.search(path, each.path)]

    def writes(self) -> list[Request]:
        """Every attempt to change a repository."""
        return [each for each in self.requests_to(path="^/repos") if each.method != "GET"]

    def next_id(self) -> int:
        return next(self._ids)

    @contextmanager
    def atomically(self):
        with self._lock:
            was_changing, self._local.changing = self.is_changing(), True
            try:
                yield
            finally:
                self._local.changing = was_changing

    def is_changing(self) -> bool:
        return getattr(self._local, "changing", False)
