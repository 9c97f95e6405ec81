"""From planned actions to what is on GitHub."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from unittest.mock import Mock

import pytest

from bot.github.app import GitHubApp
from bot.github.errors import GitHubError, RateLimited, Unavailable
from bot.github.writes import RepositoryWriter
from bot.jobs.job import Later
from bot.outbox.actions import AddLabel, OpenIssue, PostComment, React, RemoveLabel, Reopen
from bot.outbox.outbox import Outbox
from bot.outbox.sender import Sender, bare_stamp
from bot.outbox.stamp import OwnPosts
from tests.support.live_bot import unstamped

KEY = {"number": 1, "purpose": "test", "reason": "because"}
HELLO = PostComment(**KEY, body="Hello")


@pytest.fixture
def issue(github):
    return github.create_repository().open_issue()


@pytest.fixture
def outbox(workspace):
    return Outbox(workspace.database, workspace.repositories.add("acme/engine").id)


@pytest.fixture
def sender(github, issue, outbox):
    app = GitHubApp(github.url, github.app.id, github.app.private_key)
    writer = RepositoryWriter(app.installation(issue.repository.installation.id), "acme/engine")
    return Sender(outbox, writer, OwnPosts(app.login), 60, timedelta(0))


def perform(sender, *actions):
    for action in actions:
        sender.outbox.record(action)
    sender.send(actions[0].number)


def said(issue):
    return [unstamped(comment.body).partition("\n")[0] for comment in issue.comments_by("fixtrail[bot]")]


def test_writes_keep_their_distance_across_an_installations_repositories(github, outbox, issue, monkeypatch):
    app, pauses = GitHubApp(github.url, github.app.id, github.app.private_key), []
    monkeypatch.setattr("bot.github.client.time", Mock(monotonic=lambda: 0, sleep=pauses.append))
    for each in (issue, github.create_repository("acme/other").open_issue()):
        client = app.installation(each.repository.installation.id)
        writer = RepositoryWriter(client, each.repository.name, gap_seconds=1)
        perform(
            Sender(outbox, writer, OwnPosts(app.login), 60, timedelta(0)), replace(HELLO, subject=each.repository.name)
        )
    assert pauses == [0, 1] and len(github.writes()) == 2


def test_a_comment_is_posted_once_and_then_edited(github, sender, issue):
    perform(sender, HELLO)
    perform(sender, replace(HELLO, reason="another reason"))
    assert len(github.writes()) == 1
    perform(sender, replace(HELLO, body="Corrected"))
    assert said(issue) == ["Corrected"]
    trail = [(line.outcome, line.summary, line.reason) for line in sender.outbox.audit_log.lines()]
    assert trail == [("done", "edit the comment", "because"), ("done", "post a comment", "because")]


def test_the_other_actions_take_effect_in_the_order_planned(sender, issue):
    issue.label("Stale: 2/3")
    comment = issue.comment("Any news?")
    issue.close()
    perform(
        sender,
        Reopen(**KEY, subject="z"),
        RemoveLabel(**KEY, subject="y", label="Stale: 2/3"),
        RemoveLabel(**KEY, subject="x", label="never there"),
        AddLabel(**KEY, subject="w", label="keep-open"),
        React(**KEY, subject="v", comment_id=comment.id, content="eyes"),
    )
    assert [event.kind for event in issue.events[-3:]] == ["reopened", "unlabeled", "labeled"]
    assert (issue.state, issue.labels, comment.reactions[0].content) == ("open", ["keep-open"], "eyes")
    assert sender.outbox.entries(state="pending") == []


@pytest.mark.parametrize("status", [502, None])
def test_a_comment_whose_reply_was_lost_is_found_again(github, sender, issue, status):
    github.faults.lose_reply("POST", "/comments$", status=status)
    with pytest.raises(Unavailable):
        perform(sender, HELLO)
    sender.send(1)
    assert said(issue) == ["Hello"]
    assert sender.outbox.get(1, "test").github_id == issue.comments[0].id


def test_an_issue_whose_reply_was_lost_is_found_again(github, sender, issue):
    github.faults.lose_reply("POST", "/issues$")
    with pytest.raises(Unavailable):
        perform(sender, OpenIssue(purpose="digest", reason="weekly", title="Digest", body="Subscribe"))
    sender.send(0)
    assert [each.title for each in issue.repository.issues.values()] == ["A report", "Digest"]
    assert sender.outbox.get(0, "digest").github_id == 2


def test_nothing_is_sent_again_while_a_write_may_be_on_its_way(github, sender, issue):
    patient = replace(sender, doubt=timedelta(minutes=1))
    github.faults.disconnect("POST", "/comments$")
    with pytest.raises(Unavailable):
        perform(patient, HELLO)
    with pytest.raises(Later):
        patient.send(1)
    assert len(github.writes()) == 1


def test_a_forged_marker_does_not_pass_for_the_bots_comment(sender, issue):
    forged = issue.comment(bare_stamp(HELLO).around("Forged"))
    perform(sender, HELLO)
    assert said(issue) == ["Hello"] and "Forged" in forged.body


def test_a_deleted_comment_stays_deleted_even_if_nobody_told_us(sender, issue):
    perform(sender, HELLO)
    issue.comments[0].delete()
    perform(sender, replace(HELLO, body="Second"))
    perform(sender, replace(HELLO, body="Third"))
    assert issue.comments == [] and sender.outbox.get(1, "test").state == "deleted"


def test_a_comment_deleted_before_its_id_was_known_stays_deleted(github, sender, issue):
    github.faults.lose_reply("POST", "/comments$")
    with suppress(Unavailable):
        perform(sender, HELLO)
    deleted = issue.comments.pop()
    sender.outbox.note_deleted_comment(1, deleted.id, deleted.body.rpartition("\n")[2])
    sender.send(1)
    assert issue.comments == []


def test_shadow_mode_records_and_writes_nothing(github, workspace, sender, issue):
    sender.outbox.record(AddLabel(**KEY, subject="planned while live", label="bug"))
    shadow = Outbox(workspace.database, workspace.repositories.named("acme/engine").id, shadow=True)
    perform(replace(sender, outbox=shadow), HELLO, HELLO)
    sender.send(1)
    assert github.writes() == []
    assert [line.outcome for line in shadow.audit_log.lines()] == ["shadow", "shadow"]
    perform(sender, HELLO)
    assert said(issue) == ["Hello"]


def test_writes_over_the_cap_wait_for_the_hour_to_end(sender, issue):
    with pytest.raises(Later) as later:
        perform(replace(sender, writes_per_hour=2), *(replace(HELLO, subject=name, body=name) for name in "abc"))
    assert said(issue) == ["a", "b"] and 3500 < later.value.seconds <= 3600
    assert [entry.action.body for entry in sender.outbox.entries(state="pending")] == ["c"]


def test_a_rate_limit_or_a_missing_permission_loses_nothing(github, sender):
    github.faults.fail("POST", "/comments$", status=403, message="Resource not accessible by integration")
    github.faults.secondary_limit("POST", "/comments$")
    for expected in (GitHubError, RateLimited):
        with pytest.raises(expected):
            perform(replace(sender, doubt=timedelta(minutes=1)), HELLO)
    assert sender.outbox.get(1, "test").state == "pending"


def test_nothing_follows_a_transferred_issue_into_another_repository(github, sender, issue):
    other = github.create_repository("acme/other")
    other.open_issue()
    moved = issue.transfer(other)
    perform(sender, HELLO)
    assert moved.comments == [] and sender.outbox.get(1, "test").state == "refused"


def test_a_body_fits_githubs_limit_and_a_subject_cannot_end_the_marker(sender, issue):
    perform(sender, replace(HELLO, subject="--> @maintainer", body="x" * 100_000))
    body = issue.comments[0].body
    assert len(body) < 65_536 and body.endswith("-->") and "@maintainer" not in body
