"""What each page shows."""

import re
from dataclasses import replace

from bs4 import BeautifulSoup

from bot.jobs import tasks
from bot.outbox.actions import AddLabel
from bot.outbox.outbox import Outbox
from bot.server.pages import paste, recent_digests
from bot.server.pages.activity import PAGE_SIZE
from bot.settings.file import SETTINGS_PATH
from bot.sync.progress import Progress, save_progress
from tests.support.queued_jobs import run_next
from tests.support.sample_project import NAME, report

HOME = f"/repositories/{NAME}"


def test_the_overview_shows_progress_mistakes_and_failed_jobs(bot, tracker, admin):
    assert f"{NAME} live 1 issue and 1 pull request stored" in admin.read("/")
    tracker.set_file(SETTINGS_PATH, "mood: shadow")
    bot.work()
    tracker.github.webhooks.flush()  # The issue about the mistake comes back as a delivery.
    bot.work()
    repository, jobs = bot.stored(tracker), bot.service.jobs
    save_progress(bot.workspace.database, repository, Progress(issues_read=1200, issues_total=3000, pulls_total=500))
    bot.service.installations.update(repository, ready=False)
    jobs.add(tasks.SEND, tracker.id, 7)
    run_next(bot.workspace.database, jobs, lambda job: replace(job, state="set-aside", error="GitHub answered 502"))
    [job] = jobs.in_state("set-aside")

    shown = admin.read("/")
    for text in ("loading", "1,200 of 3,500", "mood: unknown key", "1 failed job", f"{NAME}#7", "GitHub answered 502"):
        assert text in shown
    assert "still loading" in admin.read(f"{HOME}/diagnose")
    admin.submit("/jobs/retry", job=job.id)
    assert "None. 1 job in the queue" in admin.read("/")


def test_the_password_opens_no_private_repository_of_another_account_until_it_is_listed(github, bot, admin):
    own, public = github.create_repository("acme/own", private=True), github.create_repository("other/public")
    secret = github.create_repository("other/secret", private=True)
    bot.work()
    bot.service.jobs.add(tasks.SEND, secret.id, 1)
    run_next(bot.workspace.database, bot.service.jobs, lambda job: replace(job, state="set-aside", error=secret.name))
    pages = ("", "/record", "/silent", "/issues", "/backlog", "/digest", "/diagnose")

    shown = admin.read("/")
    assert own.name in shown and public.name in shown and secret.name not in shown and "not shown (1)" in shown
    assert {admin.http.get(f"/repositories/{secret.name}{page}").status_code for page in pages} == {404}
    assert admin.http.post(f"/repositories/{secret.name}/diagnose", data={"report": "x"}).status_code == 404
    bot.workspace.settings.pages_owners = ("other",)
    assert secret.name in admin.read("/")
    assert {admin.http.get(f"/repositories/{secret.name}{page}").status_code for page in pages} == {200}


def test_activity_shows_what_was_done_what_would_be_and_why_not(github, bot, tracker, admin):
    assert "Nothing yet" in admin.read(HOME)
    answered = tracker.open_issue("Does not start", report())
    quiet = tracker.open_issue("A question", "How do I set the batch size?")
    bot.work()
    tracker.set_file(SETTINGS_PATH, "mode: shadow")
    github.clock.advance(seconds=1)
    answered.comment("/fixtrail wrong")
    bot.work()

    shown = admin.read(HOME)
    assert "What the bot would do" in shown
    assert "would edit the comment · somebody marked it wrong Its textDiagnosis withdrawn" in shown
    assert shown.endswith("done post a comment · verdict upgrade; matches #7; fixed by #8; released in 1.1.0")
    assert f"#{quiet.number} A question The report shows no failure" in admin.read(f"{HOME}/silent")
    shown = admin.read(f"{HOME}?issue=%23{answered.number}")
    for text in ("Somebody marked it wrong.", "All 3 frames in the package fit 1.0.0.", "reporter: wrong #7"):
        assert text in shown


def test_long_activity_is_paged_without_gaps(bot, admin):
    outbox = Outbox(bot.workspace.database, bot.workspace.repositories.add(NAME).id, shadow=True)
    for number in range(1, PAGE_SIZE + 3):
        outbox.record(AddLabel(number=number, purpose="test", label="held", reason="a reason"))
    first = bot.http.get(HOME).text
    second = bot.http.get(HOME + re.search(r'href="(\?until=[^"]+)"', first)[1]).text
    assert [int(number) for number in re.findall(r">#(\d+)<", first + second)] == list(range(PAGE_SIZE + 2, 0, -1))
    assert "?until=" not in second


def test_the_box_and_the_digest_post_nothing_and_name_what_is_wrong(github, bot, tracker, admin, monkeypatch):
    assert "Fixed in tinyserve 1.1.0." in admin.submit(f"{HOME}/diagnose", report=report().replace("\n", "\r\n")).text
    assert "would stay silent" in admin.submit(f"{HOME}/diagnose", report="It is slow. \x00").text
    assert admin.submit(f"{HOME}/diagnose", report=" ").status_code == 422
    monkeypatch.setattr(paste, "MAX_CHARACTERS", 10)
    assert "That is 11 characters" in admin.submit(f"{HOME}/diagnose", report="x" * 11).text
    assert "29 July to 4 August 2024" in admin.read(f"{HOME}/digest?week=2024-07-31")
    for path, status, cause in [
        ("/digest?week=monday", 400, "Write the day as"),
        ("/digest?week=9999-12-31", 400, "has not begun"),
        ("/issues/4040", 404, "Nothing is stored about #4040"),
        ("/issues/99999999999999999999", 400, "not an issue number"),
        ("/silent?until=yesterday", 400, "damaged"),
        ("-gone", 404, "No such repository"),
    ]:
        response = bot.http.get(HOME + path)
        assert (response.status_code, cause in response.text) == (status, True), path
    assert github.writes() == []


def test_a_digest_is_kept_briefly_but_not_past_a_deletion(github, bot, tracker, admin, monkeypatch):
    # The fake's clock is ahead, and a digest leaves out what has not happened yet.
    github.clock.advance(days=-1)

    def file(title):
        issue = tracker.open_issue(f"Regression in {title}", "It is slow.")
        bot.work()
        return issue

    def shown():
        return re.findall(r"Regression in (\w+)", admin.read(f"{HOME}/digest"))

    first = file("loading")
    assert shown() == ["loading"]
    file("saving")
    assert shown() == ["loading"]
    first.delete()
    bot.work()
    assert shown() == ["saving"]

    file("sampling")
    kept = bot.http.app.state.recent_digests._kept
    kept.expire(kept.timer() + recent_digests.KEPT_FOR.total_seconds())
    assert shown() == ["saving", "sampling"]


def test_issues_are_listed_and_searched_and_each_shows_its_text_and_card(bot, tracker, admin):
    issue = tracker.open_issue("Fails at 100% <b>load</b>", report(words="My own <i>words</i>."), by="maintainer")
    bot.work()
    assert "Older checkpoints" in admin.read(f"{HOME}/issues")
    for query in ("q=100%25+FAILS", "state=open"):
        found = admin.read(f"{HOME}/issues?{query}")
        assert "&lt;b&gt;load" in found and "Older checkpoints" not in found
    assert "No stored issue fits" in admin.read(f"{HOME}/issues?q=%00%25_&skip=-1")
    shown = admin.read(f"{HOME}/issues?q=%23{issue.number}")
    for text in ("Triage card", "tinyserve/loader.py:", "Today the bot would say", "My own words."):
        assert text in shown


def test_the_backlog_is_grouped_and_filtered(bot, tracker, admin, monkeypatch):
    monkeypatch.setattr("bot.server.pages.backlog.PATIENCE_SECONDS", 60)
    fixed = tracker.open_issue("No start", report(), labels=["bug"])
    tracker.open_issue("Wrong sums", "They are off by one.")
    bot.work()
    assert all(text in admin.read(f"{HOME}/backlog") for text in ("gh issue close", "No start", "Wrong sums"))
    assert "Wrong sums" not in admin.read(f"{HOME}/backlog?label=bug")
    assert "No start" not in admin.read(f"{HOME}/backlog?group=waiting")
    assert "Did you mean “bug”?" in admin.read(f"{HOME}/backlog?label=bugs")
    fixed.close()
    bot.work()
    assert "No start" not in admin.read(f"{HOME}/backlog")


def test_a_pasted_stored_issue_does_not_match_itself(bot, tracker, admin):
    body = "```\nValueError: the adapter rank_pattern is ragged\n```"
    issue = tracker.open_issue("Ragged adapter", body)
    bot.work()
    shown = admin.submit(f"{HOME}/diagnose", report=body.replace("`", "")).text
    assert "would stay silent" in shown and f"#{issue.number}</a>, so it was judged as that issue" in shown


def test_a_paste_outlives_the_login_and_has_an_address_to_come_back_to(bot, tracker, stranger):
    sent = bot.http.post(f"{HOME}/diagnose", data={"title": "My title", "report": report()})
    assert sent.url.path == "/login" and "rope_theta" not in sent.text
    answer = stranger.log_in(next=sent.url.params["next"]).headers["location"]
    for _ in range(2):
        shown = bot.http.get(answer).text
        assert "Fixed in tinyserve 1.1.0." in shown and 'value="My title"' in shown and '/issues/8"' in shown
    assert bot.http.get(f"{HOME}/diagnose?paste=forgotten").status_code == 410


def test_an_unknown_path_gives_a_browser_a_page(bot):
    assert "No such page" in bot.http.get("/nowhere", headers={"Accept": "text/html"}).text
    assert bot.http.get("/nowhere").json() == {"detail": "Not Found"}


def test_an_issues_page_shows_its_thread_labels_and_fix_and_links_stay_in_the_pages(bot, tracker, admin):
    issue = tracker.open_issue("No start", report(words="![screen](https://example.org/s.png)"), labels=["bug"])
    reply = issue.comment("Fixed in #8, as for #7 and #999.", by="maintainer")
    bot.work()
    page = BeautifulSoup(bot.http.get(f"{HOME}/issues/{issue.number}").text, "html.parser")
    assert page.select_one(".label").text == "bug" and not page.select("img")
    assert "Fixed by #8. It was first released in 1.1.0." in page.select_one(".ending").text
    assert page.find("a", string="[image: screen]")["href"] == "https://example.org/s.png"
    url = bot.stored(tracker).url
    links = [link["href"] for link in page.select(f"#issuecomment-{reply.id} a")]
    assert links == [f"{url}/issues/8", f"{HOME}/issues/7", f"{url}/issues/999"]
    assert page.find("a", string="Read it on GitHub")["href"] == f"{url}/issues/{issue.number}"
    assert "merged pull request" in admin.read(f"{HOME}/issues/8")


def test_search_takes_an_address_a_number_with_words_and_a_phrase(bot, tracker, admin):
    other = tracker.open_issue("Checkpoints that are older", "GPTQ")
    bot.work()

    def search(query):
        return bot.http.get(f"{HOME}/issues", params={"q": query}, follow_redirects=False)

    def listed(query):
        return [int(number) for number in re.findall(r">#(\d+) <bdi>", search(query).text)]

    for query in (f"https://github.com/{NAME}/issues/7", f"github.com/{NAME}/issues/7/", f"{NAME}#7", " 7 "):
        assert search(query).headers["location"] == f"{HOME}/issues/7"
    assert (
        search(f"https://github.com/{NAME}/issues/7#issuecomment-12").headers["location"].endswith("7#issuecomment-12")
    )
    assert "That address is in" in search("https://github.com/other/project/issues/7").text
    assert listed("#7 GPTQ") == [7]
    assert listed("older checkpoints") == [other.number, 7]
    assert listed('"older checkpoints"') == listed("“older checkpoints”") == [7]


def test_a_request_for_what_is_missing_is_not_shown_as_silence(bot, tracker, admin):
    body = "It crashes:\n\n![screenshot](https://example.org/error.png)"
    old = tracker.open_issue("Error when loading", body, by="maintainer")
    tracker.set_file(SETTINGS_PATH, "diagnosis: {ask_for_missing: true}")
    bot.work()
    new = tracker.open_issue("Error when starting", body)
    bot.work()
    assert len(bot.comments_on(new)) == 1 and new.title not in admin.read(f"{HOME}/silent")
    assert "would ask for more" in admin.submit(f"{HOME}/diagnose", title=new.title, report=body + " Why?").text
    assert "would ask for more" in admin.read(f"{HOME}/issues/{old.number}")
