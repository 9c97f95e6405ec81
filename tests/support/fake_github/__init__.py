"""The one fake GitHub that every test uses: stateful, on loopback, and able to misbehave.

    with FakeGitHub() as github:                      # or the `github` fixture
        repository = github.create_repository("acme/engine", git=checkout)
        github.webhooks.url = f"{server}/webhook"     # the server runs with github.environment()
        github.faults.lose_reply("POST", "/comments$")
        issue = repository.open_issue("Crash on load", report, by="reporter")
        ...
        assert len(issue.comments_by(github.app.login)) == 1

| To                                                  | See                                   |
|-----------------------------------------------------|---------------------------------------|
| create repositories, install, read the request log  | `github.py`                           |
| open issues, set files and roles, publish releases  | `repository.py`                       |
| comment, label, close, merge, transfer, delete      | `issue.py`                            |
| hold, drop, reorder or repeat deliveries            | `webhooks.py`, as `github.webhooks`   |
| inject errors, rate limits and lost replies         | `faults.py`, as `github.faults`       |
| expire tokens, change permissions                   | `app.py`, as `github.app`             |
| move time                                           | `clock.py`, as `github.clock`         |
| serve a whole exported tracker                      | `exports.py`                          |

A login that ends in `[bot]` is a bot. "maintainer" has write access to every new repository.
"""

from tests.support.fake_github.github import FakeGitHub
from tests.support.fake_github.issue import FakeComment, FakeIssue
from tests.support.fake_github.repository import FakeRepository

__all__ = ["FakeComment", "FakeGitHub", "FakeIssue", "FakeRepository"]
