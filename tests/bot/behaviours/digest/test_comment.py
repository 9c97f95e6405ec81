"""The comment mentions nobody, leaves no backlinks, and fits."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from bot.behaviours.digest.build import build_digest
from bot.behaviours.digest.comment import comment_of, fitted, quiet_url
from bot.behaviours.digest.week import last_week_due, week_to_show
from bot.outbox.actions import MAX_BODY_CHARACTERS
from bot.outbox.stamp import Stamp
from bot.render.html import markdown_to_html
from bot.settings.digest import DigestSettings
from bot.settings.file import InvalidSettings, parse_settings
from index.store.repositories import Repository
from index.threads.model import Actor
from tests.bot.behaviours.digest.support import crashes, numbers, sections_on, survey_on
from tests.support.threads import MAINTAINER, REPORTER, STALE_BOT, day, event, issue, said

UNRULY = "@octocat see #12, a/b#3 and https://github.com/a/b/issues/4 <img src=x> [x](http://example.org) `"
REASON = "no maintainer has answered"
FIXTRAIL = Actor("fixtrail[bot]", is_bot=True)


def posted(text):
    return Stamp(number=0, purpose="digest", subject="").around(text)


def standing_issue(*digests):
    return issue(99, "Weekly digest", posted("Subscribe."), *digests, author=FIXTRAIL)


def held(number, on, *later, by=FIXTRAIL, title="It fails"):
    return issue(number, title, "", event("labeled", by, on, name="keep-open"), *later, labels=("keep-open",))


def test_titles_and_errors_stay_text_and_every_link_is_quiet(without_git):
    knowledge = without_git(issue(1, UNRULY), *crashes(f"ValueError: bad_name {UNRULY}", [1, 2]))
    comment = comment_of(build_digest(survey_on(knowledge, 1)))
    html = markdown_to_html(comment)
    links = re.findall(r'href="([^"]+)"', html)
    assert links and all(link.startswith("https://redirect.github.com/example/tinyserve/issues/") for link in links)
    outside_code = re.sub(r"<code>.*?</code>|<[^>]+>", " ", html)
    assert "octocat" in outside_code and "&lt;img" in outside_code
    assert not re.search(r"@\w|#\d|://", outside_code)
    assert all(line.startswith("- [") and line.endswith("**") for line in comment.split("\n") if line.startswith("-"))


def test_an_enterprise_host_is_linked_through_its_search():
    repository = Repository(1, "acme/engine", git="https://git.example.org/acme/engine.git")
    assert quiet_url(repository, 5, 77) == "https://git.example.org/acme/engine/issues?q=5"


def test_every_hold_shows_with_its_owner_and_a_stopped_closure_in_its_week(without_git):
    marks = event("labeled", STALE_BOT, 2, name="stale"), event("unlabeled", FIXTRAIL, 3, name="stale")
    unmarked, let_go = issue(3, "It fails", "", *marks), issue(4, "It fails", "", *marks, said(MAINTAINER, "Logs?", 9))
    knowledge = without_git(held(1, 30), held(2, 3, by=MAINTAINER), unmarked, let_go, standing_issue())
    then, later = sections_on(knowledge, 30), sections_on(knowledge, 37)
    assert [line.facts for line in then["stopped"].lines] == [f"Labelled to stay open: {REASON}."]
    assert (then["holds"].title, numbers(then["holds"])) == ("Held open: 2 by fixtrail, 1 by maintainers", [3, 1, 2])
    assert "stopped" not in later


def test_only_our_own_idle_holds_get_a_notice_and_lapse_once_it_is_posted(without_git):
    lively = held(3, 1, said(REPORTER, "Still there.", 100))
    knowledge = without_git(held(1, 1), held(2, 1, by=MAINTAINER), lively, standing_issue())
    assert "lapsing" not in sections_on(knowledge, 150)
    (line,) = sections_on(knowledge, 165)["lapsing"].lines
    assert (line.number, line.facts[:17]) == (1, "Lapses on 30 June")

    notice = posted(comment_of(build_digest(survey_on(knowledge, 165))))
    knowledge.threads.save([standing_issue(said(REPORTER, notice, 168))])
    assert sections_on(knowledge, 179)["lapsing"].note == ""
    knowledge.threads.save([standing_issue(said(FIXTRAIL, notice, 168.5))])
    assert sections_on(knowledge, 179)["lapsing"].note == "Lapsed this week: #1."


def test_all_that_wait_on_maintainers_are_counted_though_few_are_shown(without_git):
    section = sections_on(without_git(*(issue(number) for number in range(1, 13))), 100)["waiting"]
    assert section.total == 12 and len(section.lines) + len(section.more) == 5


def test_too_many_holds_are_cut_to_fit_and_their_notices_last(without_git):
    knowledge = without_git(held(1, 1, title="界" * 250), standing_issue())
    digest = build_digest(survey_on(knowledge, 200))
    many = {"lapsing": 300, "holds": 1500}
    sections = [
        replace(s, more=tuple(range(2, many[s.key])), total=many[s.key]) for s in digest.sections if s.key in many
    ]
    digest = replace(digest, sections=tuple(sections))
    assert len(comment_of(digest)) > MAX_BODY_CHARACTERS
    short = fitted(digest)
    assert len(comment_of(short)) <= MAX_BODY_CHARACTERS
    assert short.sections[0] == digest.sections[0]
    assert "And 1,499 more, among them" in comment_of(short)


def test_weeks_follow_the_repository_s_clock_across_a_change_to_summer_time():
    settings = DigestSettings(day="Tuesday", hour=9, timezone="america/new york")
    week = week_to_show(date(2024, 3, 10), settings, day(500))
    assert (str(week), week.end - week.start) == ("5 to 11 March 2024", timedelta(days=7, hours=-1))
    due = datetime(2024, 3, 12, 13, tzinfo=UTC)
    assert last_week_due(settings, due) == week
    assert last_week_due(settings, due - timedelta(seconds=1)) == week.earlier(1)


@pytest.mark.parametrize(
    ("zone", "hint"), [("Shanghai", "did you mean Asia/Shanghai"), ("UTC+8", "use a name such as"), ("../x", "use a")]
)
def test_an_unknown_time_zone_is_a_mistake_with_a_hint(zone, hint):
    with pytest.raises(InvalidSettings, match=hint):
        parse_settings(f"digest:\n  timezone: {zone}\n")
