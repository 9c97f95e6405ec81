"""The record's page and its buttons, with a connected App."""

from bs4 import BeautifulSoup

from bot.outbox.stamp import Claim
from bot.record.marks import quiet_checks
from bot.record.store import RecordedComment, RecordStore
from tests.support.sample_project import NAME, report, resolved_thread

RECORD = f"/repositories/{NAME}/record"


def click(bot, words, number=None, at=RECORD):
    page = BeautifulSoup(bot.http.get(at).text, "html.parser")
    button = (page.find(id=f"posted-{number}-0-0") if number else page).find("button", string=words)
    form = button.find_parent("form")
    fields = {each["name"]: each["value"] for each in (*form.find_all("input"), button)}
    answer = bot.http.post(form["action"], data=fields, follow_redirects=False)
    bot.work()
    return answer.headers["location"]


def test_a_click_marks_a_comment_withdraws_a_wrong_one_and_can_be_taken_back(bot, tracker, admin):
    assert "no comment yet" in admin.read(RECORD)
    issue = tracker.open_issue("No start", report())
    bot.work()
    before, own_page = bot.comments_on(issue), f"/repositories/{NAME}/issues/{issue.number}"
    assert "posted 1 comment: 0 proved right and 0 wrong. 1 is undecided." in admin.read(RECORD)
    assert click(bot, "Mark right", issue.number, own_page) == f"{own_page}#posted-{issue.number}-0-0"
    assert "1 proved right" in admin.read(RECORD) and bot.comments_on(issue) == before
    click(bot, "Mark wrong and withdraw", issue.number)
    assert "A maintainer marked it wrong." in admin.read(f"{RECORD}?outcome=wrong") and bot.comments_on(issue) != before
    assert "No comment fits" in admin.read(f"{RECORD}?check=docs&skip=x")
    click(bot, "Remove the mark", issue.number)
    assert bot.comments_on(issue) == before


def test_a_mark_needs_the_login_its_token_and_a_comment_that_exists(bot, tracker, stranger):
    issue = tracker.open_issue("No start", report())
    bot.work()
    form = {"number": issue.number, "comment": f"posted-{issue.number}-0-0", "mark": "wrong"}
    assert bot.http.post(f"{RECORD}/mark", data=form).url.path == "/login"
    stranger.log_in()
    assert bot.http.post(f"{RECORD}/mark", data=form).status_code == 403
    for change in ({"mark": "maybe"}, {"comment": "posted-1-0-0"}):
        assert stranger.submit(f"{RECORD}/mark", **form | change).status_code == 404
    assert bot.knowledge(tracker).corrections.all() == []
    assert stranger.submit(f"{RECORD}/mark", back="//example.org", **form).url.path == RECORD


def test_a_quiet_check_is_turned_on_again_with_a_click(github, bot, tracker, admin):
    github.clock.advance(seconds=-30)
    issues = [tracker.open_issue("No start", report(), by=f"user-{number}") for number in range(3)]
    bot.work()
    for issue in issues:
        click(bot, "Mark wrong and withdraw", issue.number)
    assert "The earlier-report check has been quiet since" in admin.read(RECORD)
    click(bot, "Turn it on again")
    assert quiet_checks(bot.knowledge(tracker)) == []
    (notice,) = [each for each in tracker.issues.values() if each.author == github.app.login]
    assert notice.title == "fixtrail's earlier-report check was turned on again"


def test_without_its_git_the_record_says_why_and_an_issue_still_shows_its_thread(bot, admin, tmp_path):
    repository = bot.workspace.repositories.add(NAME, git=str(tmp_path / "gone"))
    knowledge, thread = bot.workspace.knowledge(repository), resolved_thread()
    knowledge.threads.save([thread])
    claim = Claim(made_at=thread.created_at, check="name", verdict="explained")
    RecordStore(knowledge).note(RecordedComment(thread.number, 0, "shadow", "reporter", claim, "Words."))
    refusal = bot.http.get(RECORD)
    assert refusal.status_code == 503 and "not a git repository" in refusal.text
    assert "Fixed in #8." in admin.read(f"/repositories/{NAME}/issues/7")
