"""How holds begin and end, and where the guard gives way."""

from bot.behaviours.stale.guard import SWEEP
from tests.bot.behaviours.stale.simulation import ANSWER, PROMISE, QUESTION
from tests.bot.behaviours.stale.stale_bots import FAREWELL, LOGIN, ActionsStale

EXEMPTING = ActionsStale(10, 5, exempt=("keep-open",))
PLAIN = ActionsStale(10, 5)


def held_by_label(world):
    issue = world.report()
    world.pass_days(8, step=8)
    assert issue.labels == ["keep-open"]
    return issue


def close_as_stale(issue):
    issue.label("stale", by=LOGIN)
    issue.comment(FAREWELL, by=LOGIN)
    issue.close(LOGIN, reason="not_planned")


def tell(world, issue, command):
    world.say(issue, f"/fixtrail {command}", by="maintainer")


def test_our_hold_is_lifted_when_the_turn_passes_and_placed_again_when_it_returns(simulate):
    world = simulate(EXEMPTING)
    issue = held_by_label(world)
    world.say(issue, QUESTION, by="maintainer")
    assert issue.labels == []

    world.say(issue, ANSWER)
    world.pass_days(8, step=8)
    assert issue.labels == ["keep-open"]


def test_a_person_who_removes_our_hold_has_the_last_word(simulate):
    world = simulate(EXEMPTING)
    issue = held_by_label(world)
    issue.unlabel("keep-open")
    world.pass_days(24, step=6)

    assert issue.state == "closed"
    assert world.writes_on(issue) == ["labeled keep-open"]


def test_a_maintainers_own_label_is_neither_lifted_nor_let_lapse(simulate):
    world = simulate(EXEMPTING, settings="stale: {lapse_days: 1}")
    issue = world.report()
    issue.label("keep-open")
    world.say(issue, "Never mind, my mistake.")
    world.pass_days(40, step=20)

    assert world.writes_on(issue) == []


def test_a_hold_lapses_only_a_week_after_its_notice(simulate):
    world = simulate(EXEMPTING, settings="stale: {lapse_days: 20}")
    issue = held_by_label(world)
    world.pass_days(30, step=30)
    world.post_digest()
    world.pass_days(6, step=6)
    assert issue.labels == ["keep-open"]

    world.pass_days(30, step=6)
    assert issue.state == "closed"
    assert world.writes_on(issue) == ["labeled keep-open", "unlabeled keep-open"]


def test_an_unfit_closure_is_undone_once_and_a_persons_close_stands(simulate):
    world = simulate(PLAIN)
    issue = world.report()
    promise = world.say(issue, PROMISE, by="maintainer")
    close_as_stale(issue)
    world.settle()
    [comment] = world.bot.comments_on(issue)
    assert world.writes_on(issue) == ["unlabeled stale", "reopened", "commented"]
    assert comment.startswith("**Reopened:** a maintainer took it on")
    assert f"#issuecomment-{promise.id})" in comment
    assert "exempt-issue-labels: 'keep-open'" in comment

    issue.close("maintainer")
    world.pass_days(1)
    assert issue.state == "closed"


def test_a_persons_close_soon_after_a_warning_stands_though_their_comment_is_heard_first(simulate):
    world = simulate(PLAIN)
    issue, webhooks = world.report(), world.bot.github.webhooks
    world.say(issue, "This issue now counts as stale.", by=LOGIN)
    webhooks.hold()
    issue.close("maintainer")
    issue.comment("Thanks.", by="maintainer")
    for delivery in reversed(webhooks.take_held()):
        webhooks.send(delivery)
        world.bot.work()

    assert (issue.state, world.writes_on(issue)) == ("closed", [])


def test_what_was_closed_before_installation_stays_closed(simulate):
    world = simulate(PLAIN, installed=False)
    world.clock.advance(days=-2)
    issue = world.report()
    close_as_stale(issue)
    world.clock.advance(days=2)
    world.install()
    world.say(issue, "Any news?")

    assert world.writes_on(issue) == []


def test_keep_open_takes_our_hold_over_whoever_is_awaited(simulate):
    world = simulate(EXEMPTING)
    issue = held_by_label(world)
    tell(world, issue, "keep-open")
    world.say(issue, QUESTION, by="maintainer")

    assert issue.labels == ["keep-open"]


def test_a_mute_stops_comments_and_not_holds(simulate):
    world = simulate(EXEMPTING)
    held, closed = held_by_label(world), world.report()
    tell(world, held, "mute")
    tell(world, closed, "mute")
    close_as_stale(closed)
    world.pass_days(24, step=12)

    assert world.writes_on(held) == ["labeled keep-open"]
    assert sorted(world.writes_on(closed)) == ["labeled keep-open", "reopened", "unlabeled stale"]


def test_another_apps_label_is_not_taken_for_ours(simulate):
    world = simulate(EXEMPTING)
    issue = world.report()
    world.clock.advance(days=8)
    issue.label("keep-open", by="votes[bot]")
    world.say(issue, QUESTION, by="maintainer")

    assert issue.labels == ["keep-open"]


def test_shadow_mode_records_the_action_and_neither_writes_nor_holds(simulate):
    world = simulate(EXEMPTING, settings="mode: shadow")
    issue = world.report()
    world.pass_days(9, step=3)

    trail = world.bot.service.outbox(world.bot.stored(world.repository)).audit_log.lines(number=issue.number)
    assert [(line.outcome, line.summary) for line in trail] == [("shadow", "add the label keep-open")]
    assert world.bot.github.writes() == []


def test_a_reopening_that_had_to_wait_does_not_undo_a_persons_close(simulate):
    world = simulate(PLAIN)
    issue = world.report()
    world.bot.github.faults.fail("DELETE", "/labels/", status=502)
    close_as_stale(issue)
    world.bot.work(may_fail=True)
    world.clock.advance(minutes=5)
    issue.reopen("maintainer")
    issue.close("maintainer")
    world.bot.work(may_fail=True)
    world.bot.skip_the_wait()

    assert issue.state == "closed"
    assert world.writes_on(issue) == ["unlabeled stale"]


def test_a_label_that_was_still_waiting_to_be_sent_does_not_outlive_its_hold(simulate):
    world = simulate(EXEMPTING)
    issue = world.report()
    world.clock.advance(days=8)
    world.bot.github.faults.fail("POST", "/labels$", status=403, message="Forbidden", times=100)
    world.bot.service.jobs.add(SWEEP, world.repository.id)
    world.bot.work(may_fail=True)
    issue.comment(QUESTION, by="maintainer")
    world.bot.work(may_fail=True)
    world.bot.github.faults.clear()
    world.bot.skip_the_wait()

    assert world.writes_on(issue) == []


def test_a_commanded_reopening_that_had_to_wait_does_not_undo_a_persons_close(simulate):
    world = simulate(PLAIN)
    issue = world.report("[Feature] A sampler")
    close_as_stale(issue)
    world.settle()
    world.bot.github.faults.fail("DELETE", "/labels/", status=403, message="Forbidden", times=100)
    issue.comment("/fixtrail reopen", by="reporter")
    world.bot.work(may_fail=True)
    world.clock.advance(minutes=5)
    issue.reopen("maintainer")
    issue.close("maintainer")
    world.bot.work(may_fail=True)
    world.bot.github.faults.clear()
    world.bot.skip_the_wait()

    assert issue.state == "closed"
