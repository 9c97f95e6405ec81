"""Whom the App serves while no owners are listed. The fake's App belongs to acme."""

import pytest

from tests.support.sample_project import report


def stored_names(bot):
    return [repository.name for repository in bot.workspace.repositories.all()]


@pytest.mark.parametrize("is_github_down_at_first", [False, True])
def test_a_public_app_serves_only_its_owner(github, bot, is_github_down_at_first):
    bot.workspace.settings.allowed_owners = ()
    github.faults.fail("GET", "^/app$", times=100 * is_github_down_at_first)
    stranger = github.create_repository("stranger/engine")
    github.create_repository("Acme/engine")
    bot.work(may_fail=True)
    github.faults.clear()
    bot.skip_the_wait()
    bot.catch_up()
    assert stored_names(bot) == ["Acme/engine"]
    stranger.open_issue()
    assert not bot.service.deliveries.has(github.webhooks.deliveries[-1].guid)


def test_another_owner_that_was_served_keeps_its_data_and_is_caught_up_once_listed(bot, tracker):
    answered = tracker.open_issue("No start", report())
    bot.work()
    bot.workspace.settings.allowed_owners = ()
    missed = tracker.open_issue("No start either", report())
    bot.catch_up()
    assert bot.comments_on(missed) == [] and bot.knowledge(tracker).threads.get(answered.number)

    bot.workspace.settings.allowed_owners = ("acme", "example")
    bot.catch_up()
    assert len(bot.comments_on(answered)) == len(bot.comments_on(missed)) == 1
