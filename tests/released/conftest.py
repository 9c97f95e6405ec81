"""Puts the clock and the fake GitHub back where they were when the released data was written.

Each test names its folder of data with a `data` fixture.
"""

import json
from datetime import UTC, datetime

import pytest
import time_machine

from tests.support.fake_github import FakeComment, FakeGitHub, FakeIssue
from tests.support.fake_github.issue import FakeEvent, FakeReaction
from tests.support.git_repository import GitRepository

# The same morning, once the failed jobs are due again.
RESTARTED_AT = datetime(2024, 2, 7, 11, 30, tzinfo=UTC)


@pytest.fixture
def github():
    with time_machine.travel(RESTARTED_AT, tick=True), FakeGitHub() as fake:
        yield fake


@pytest.fixture
def history(tmp_path, data):
    repository = GitRepository(tmp_path / "origin")
    repository.git("fast-import", "--quiet", stdin=(data / "history.fast-import").read_bytes())
    return repository


@pytest.fixture
def tracker(github, history, data):
    saved = json.loads((data / "github.json").read_bytes(), object_hook=_with_dates)
    is_installed = saved["installation_id"] is not None
    repository = github.create_repository("example/tinyserve", git=history.path, installed=is_installed)
    repository.set_file(".github/fixtrail.yml", "mode: live\n")
    github.webhooks.take_held()
    repository.id = saved["repository_id"]
    if is_installed:
        repository.installation.id = saved["installation_id"]
        github.app.installations = {repository.installation.id: repository.installation}
    for thread in saved["threads"]:
        issue = repository.issues[thread["number"]] = FakeIssue(repository, **thread)
        issue.labels = [repository.create_label(name) for name in issue.labels]
        issue.comments = [FakeComment(issue, **comment) for comment in issue.comments]
        for comment in issue.comments:
            comment.reactions = [FakeReaction(**reaction) for reaction in comment.reactions]
    for issue in repository.issues.values():
        issue.events = [
            FakeEvent(**each | {"other": repository.issues.get(each.get("other"))}) for each in issue.events
        ]
    while github.next_id() < saved["next_id"]:
        pass
    return repository


def _with_dates(fields):
    return {name: datetime.fromisoformat(value) if name.endswith("_at") else value for name, value in fields.items()}
