"""A server with no App and no password set, as after the demo: by keyboard, with a title full of HTML."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bot.outbox.actions import PostComment
from bot.outbox.outbox import Outbox
from index.threads.model import Actor, Thread
from tests.support import sample_project
from tests.support.browser import browser_page
from tests.support.server_process import ServerProcess

HTML = "</textarea></title><img src=/loaded onerror=alert(1)><script>alert(2)</script>\"'&amp;"


def test_an_operator_logs_in_pastes_a_traceback_and_sees_html_as_text(workspace, tmp_path):
    filed = datetime.now(UTC) - timedelta(days=2)
    hostile = Thread(9, HTML, filed, body=sample_project.report(), author=Actor("stranger"))
    history = sample_project.build_history(tmp_path / "origin")
    repository = sample_project.register(workspace, history, [sample_project.resolved_thread(), hostile]).repository
    planned = PostComment(number=9, purpose="diagnosis", body=f"**Known.** {HTML} ![](/loaded)", reason="a test")
    Outbox(workspace.database, repository.id, shadow=True).record(planned)

    log = tmp_path / "server.log"
    with browser_page(viewport={"width": 360, "height": 700}) as page, ServerProcess({}, log) as server:
        loaded = []
        page.on("request", lambda request: loaded.append(request.resource_type))
        password = Path(re.search(r"password is in (.+)", log.read_text())[1]).read_text().strip()
        page.goto(f"{server.url}/repositories/{repository.name}/diagnose")
        page.locator("#password:focus").wait_for()
        page.keyboard.type("a wrong guess\n")
        assert page.get_by_role("alert").inner_text() == "That is not the password."
        page.locator("#password:focus").wait_for()
        page.keyboard.insert_text(password)
        page.keyboard.press("Enter")

        pasted = f"\n{HTML}\n\n{sample_project.traceback()}"
        page.locator("#report:focus").wait_for()
        page.keyboard.insert_text(pasted)
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        assert page.locator(".comment strong").inner_text() == "Fixed in tinyserve 1.1.0."
        assert "All 3 frames in the package fit 1.0.0" in page.locator(".evidence").inner_text()
        assert page.locator("#report").input_value() == pasted
        page.get_by_role("link", name="Issues", exact=True).click()
        page.go_back()
        assert page.locator(".comment strong").inner_text() == "Fixed in tinyserve 1.1.0."

        for link in (None, "Issues", "Backlog", "Digest", "Activity", "#9"):
            if link:
                with page.expect_navigation():
                    page.get_by_role("link", name=link, exact=True).press("Enter")
            assert HTML[:40] in page.locator("main").inner_text(), link
            assert page.locator("img, script").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, link

        page.get_by_role("button", name="Log out").press("Enter")
        page.wait_for_url("**/login")
        assert set(loaded) == {"document"}
    assert password not in log.read_text()


def test_with_a_connected_app_a_click_withdraws_a_comment(bot, tracker, stranger, tmp_path):
    issue = tracker.open_issue(HTML, sample_project.report(words="![screen](/loaded) <img src=/loaded>"))
    issue.comment(f"Is it #7? {HTML} {'long' * 100}", by="maintainer")
    bot.work()
    with browser_page(viewport={"width": 360, "height": 700}) as page, ServerProcess({}, tmp_path / "log") as server:
        loaded = []
        page.on("request", lambda request: loaded.append(request.resource_type))
        page.goto(f"{server.url}/repositories/{tracker.name}/record")
        page.locator("#password").fill(stranger.password)
        page.keyboard.press("Enter")
        for role, name in (("link", f"#{issue.number} </textarea>"), ("button", "Mark wrong and withdraw")):
            with page.expect_navigation():
                page.get_by_role(role, name=name).click()
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert "A maintainer marked it wrong." in page.locator(".entry").inner_text()
        assert set(loaded) == {"document"}
    bot.work()
    assert "Same error and call path" not in bot.comments_on(issue)[0]
