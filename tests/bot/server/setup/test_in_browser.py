"""From a server with no App to its first comment, by keyboard and without a restart."""

import re

from tests.support import sample_project
from tests.support.browser import browser_page
from tests.support.fake_github.exports import load_threads
from tests.support.server_process import ServerProcess
from tests.support.waiting import wait_until


def test_a_new_server_is_set_up_and_answers_a_new_issue(github, tmp_path):
    log = tmp_path / "server.log"
    with browser_page() as page, ServerProcess({"FIXTRAIL_GITHUB_API_URL": github.url}, log) as server:
        loaded = []
        page.on("request", lambda request: loaded.append(request.resource_type))
        page.goto(re.search(r"http://\S+/setup\?token=\S+", log.read_text())[0])
        page.keyboard.press("Tab")
        page.keyboard.type(server.url)
        page.keyboard.press("Tab")
        page.keyboard.type("example\n")
        page.get_by_role("button", name="Register on GitHub").press("Enter")
        assert page.get_by_role("link", name="Choose repositories").get_attribute("href").endswith("/installations/new")
        assert set(loaded) == {"document"}

        history = sample_project.build_history(tmp_path / "upstream")
        remote = github.create_repository(sample_project.NAME, git=history.path, installed=False, private=True)
        load_threads(remote, [sample_project.resolved_thread()])
        remote.install()
        issue = remote.open_issue("Does not start", sample_project.report(), by="bystander", number=9)
        (comment,) = wait_until(lambda: issue.comments_by(github.app.login), what="the diagnosis")
    assert "1.1.0" in comment.body
    assert remote.issues[sample_project.ISSUE].comments_by(github.app.login) == []
    assert github.app.webhook_secret not in log.read_text()
