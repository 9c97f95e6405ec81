"""What github.com does that its happy path does not show: lagging replicas, limits, hidden members and moves."""

import gzip
import shutil

import pytest

from bot.github.attachments import attached_logs, read_attachment
from bot.github.errors import Unavailable
from bot.jobs import tasks
from index.threads.model import Actor
from tests.support import sample_project
from tests.support.live_bot import sample_tracker
from tests.support.sample_project import report


def retry(bot, times=6):
    bot.work(may_fail=True)
    for _ in range(times):
        for job in bot.service.jobs.in_state("waiting"):
            bot.service.jobs.hurry(job.github_repository)
        bot.work(may_fail=True)


@pytest.mark.parametrize("status", [422, 404])
def test_a_passing_refusal_of_a_new_issue_loses_no_diagnosis(github, bot, tracker, status):
    if status == 422:
        github.faults.refuse_in_passing(times=2)
    else:
        github.faults.fail("POST", "/comments$", status=404, message="Not Found", times=2)
    issue = tracker.open_issue("Crash", report())
    retry(bot)
    assert len(bot.comments_on(issue)) == 1


def test_a_refusal_that_lasts_is_given_up_with_its_cause(github, bot, tracker):
    github.faults.refuse_in_passing(times=99)
    issue = tracker.open_issue("Crash", report())
    retry(bot)
    [line] = bot.service.outbox(bot.stored(tracker)).audit_log.lines(number=issue.number)
    assert (line.outcome, "Could not resolve to a node" in line.summary) == ("refused", True)


def test_a_passing_404_on_an_edit_does_not_count_as_a_deletion(github, bot, tracker):
    issue = tracker.open_issue("Crash", report())
    bot.work()
    github.faults.fail("PATCH", "/comments/", status=404, message="Not Found")
    issue.edit(body=report("1.1.0"))
    retry(bot)
    assert "it is not the code that ran" in bot.comments_on(issue)[0]


def test_no_write_follows_an_issue_that_moved_under_the_same_number(github, bot, tracker):
    other = github.create_repository("example/other")
    issue = tracker.open_issue("Crash", report())
    other.open_issue(number=issue.number - 1)
    github.webhooks.flush()
    github.webhooks.hold()
    moved = issue.transfer(other)
    retry(bot)
    assert (moved.number, moved.comments) == (issue.number, [])


def test_the_backfill_gets_past_the_resource_limit_and_a_guarded_organisation(github, bot, tmp_path):
    tracker = sample_tracker(github, sample_project.build_history(tmp_path / "origin"))
    for _ in range(30):
        tracker.open_issue().comment("Me too.")
    guarded = github.create_repository("guarded/app", installed=False, private=True)
    guarded.refusal = "Resource protected by organization SAML enforcement."
    guarded.open_issue("Downstream", f"See {tracker.name}#7.")
    github.faults.largest_page = 6
    tracker.install()
    bot.work()
    threads = bot.knowledge(tracker).threads
    assert sum(len(thread.comments) for thread in threads.each(threads.numbers())) == 30
    sizes = [each.json["variables"].get("size") for each in github.requests_to("POST", "/graphql")]
    assert sizes.count(25) == 1, "the size that failed is not tried again"


def test_a_query_that_times_out_is_not_sent_again(github, bot, tracker):
    github.requests.clear()
    github.faults.fail("POST", "/graphql", status=504, after=1)
    bot.run(tasks.SYNC, tracker)
    assert [each.json["variables"].get("size") for each in github.requests_to("POST", "/graphql")][1:3] == [10, 2]


def test_a_secondary_limit_with_status_200_is_waited_out(github, bot, tracker):
    github.faults.graphql_errors(
        {"message": "You have exceeded a secondary rate limit."}, headers={"Retry-After": "90"}
    )
    bot.run(tasks.SYNC, tracker)
    [waiting] = bot.service.jobs.in_state("waiting")
    assert (waiting.attempts, "in 90 s" in waiting.error) == (0, True)


def test_a_private_member_is_asked_about_once(github, bot, tracker):
    tracker.set_role("quiet-member", "write", private=True)
    issue = tracker.open_issue("How?", "Please.")
    for login in ("quiet-member", "passer-by") * 2:
        issue.comment("Like so.", by=login)
        bot.work()
    maintainers = bot.knowledge(tracker).maintainers()
    assert (Actor("quiet-member") in maintainers, Actor("passer-by") in maintainers) == (True, False)
    assert len(github.requests_to("GET", "/permission$")) == 2


def test_a_gzipped_log_is_read_and_a_throttled_one_is_tried_again(github, bot):
    settings, url = bot.workspace.settings, github.attach("run.log.gz", gzip.compress(b"KeyError: 'size'"))
    assert attached_logs(f"{url} {github.attach('all.tar.gz', b'')}", settings) == [url]
    assert read_attachment(url, settings) == "KeyError: 'size'"
    github.faults.fail("GET", "run.log", status=429)
    with pytest.raises(Unavailable):
        read_attachment(url, settings)


@pytest.mark.parametrize("damage", ["an empty object", "no objects", "an empty HEAD"])
@pytest.mark.parametrize("is_pushed_to", [True, False])
def test_a_damaged_mirror_is_fetched_afresh(bot, tracker, damage, is_pushed_to):
    mirror = bot.workspace.mirror_path(bot.stored(tracker))
    bot.knowledge(tracker).codebase.close()
    if damage == "no objects":
        shutil.rmtree(mirror / "objects")
    for file in {"an empty HEAD": [mirror / "HEAD"], "an empty object": mirror.glob("objects/??/*")}.get(damage, ()):
        file.chmod(0o644)
        file.write_bytes(b"")
    if is_pushed_to:
        tracker.push()
    issue = tracker.open_issue("Crash", report())
    retry(bot)
    assert len(bot.comments_on(issue)) == 1


@pytest.mark.parametrize(
    "variables",
    [
        {"GIT_DEFAULT_HASH": "sha256"},
        {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.bareRepository", "GIT_CONFIG_VALUE_0": "explicit"},
    ],
)
def test_the_operators_git_settings_do_not_break_the_mirror(github, bot, tmp_path, monkeypatch, variables):
    tracker = sample_tracker(github, sample_project.build_history(tmp_path / "origin"))
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    tracker.install()
    bot.work()
    assert len(bot.knowledge(tracker).codebase.releases()) == 2
