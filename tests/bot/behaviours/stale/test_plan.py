"""What the guard decides for one issue at one moment."""

import pytest

from bot.behaviours.stale.case import Case
from bot.behaviours.stale.conversation import Turn
from bot.behaviours.stale.holds import Hold, Rescue
from bot.behaviours.stale.plan import plan_for
from bot.behaviours.stale.policies.detect import detect
from bot.settings.stale import StaleSettings
from index.threads.model import Actor, Correction
from tests.bot.behaviours.stale.stale_bots import POLICIES, WARNING, ActionsStale
from tests.support.threads import MAINTAINER, STALE_BOT, day, event, issue, said

PLAIN = ActionsStale(10, 5)
FIXTRAIL = Actor("fixtrail[bot]", is_bot=True)
MARK = event("labeled", STALE_BOT, 10, name="stale")


@pytest.fixture
def plan(workspace):
    repository = workspace.repositories.add("acme/engine")

    def plan(thread, bot=PLAIN, *, on=11, installed=0, settings=None, **known):
        files = bot.files if bot else {}
        case = Case(
            repository=repository,
            thread=thread,
            policies=detect(files, files.get).policies,
            settings=StaleSettings(**settings or {}),
            moment=day(on),
            installed_at=day(installed),
            judge=lambda: Turn("unanswered", day(0)),
            **known,
        )
        return plan_for(case)

    return plan


def marked(*activity, title="It crashes", body="", labels=(), **fields):
    return issue(1, title, body, MARK, *activity, labels=("stale", *labels), **fields)


def closed(**fields):
    return marked(event("closed", STALE_BOT, 15), **fields)


def rescue(remedy, cycle, on):
    return Rescue(1, day(cycle), remedy, "", day(on))


def test_only_unmuted_bug_reports_by_people_that_a_bot_marked_are_guarded(plan):
    by_hand = issue(1, "It crashes", "", event("labeled", MAINTAINER, 10, name="stale"), labels=("stale",))
    mute = Correction(1, "mute", "", "maintainer", True, day(1))

    assert plan(marked()).summary == "remove 'stale'"
    assert plan(marked(title="[Feature] A sampler")).summary == "features are not guarded"
    assert plan(marked(title="How do I pick a card?")).summary == "questions are not guarded"
    assert plan(marked(title="How do I pick a card?"), settings={"kinds": ["question"]}).summary == "remove 'stale'"
    assert plan(marked(author=STALE_BOT)).summary == "a bot opened it"
    assert plan(marked(), corrections=[mute]).summary == "it is muted"
    assert plan(by_hand).summary == "a person marked it as stale"


def test_an_exempt_label_with_another_meaning_is_added_only_if_the_settings_name_it(plan):
    bot = ActionsStale(10, 5, exempt=("good first issue", "triaged"))
    assert plan(marked(), bot).summary == "remove 'stale'"
    assert plan(marked(), bot, settings={"hold_label": "triaged"}).summary == "add 'triaged', remove 'stale'"


def test_a_maintainers_label_holds_even_if_the_stale_bot_does_not_know_it(plan):
    planned = plan(marked(event("labeled", MAINTAINER, 10.5, name="pinned"), title="[RFC] A plan", labels=("pinned",)))
    assert (planned.summary, planned.holds[0].owner) == ("remove 'stale'", "maintainer")


def test_a_maintainers_hold_never_lapses(plan):
    thread = issue(1, "It crashes", "", event("labeled", MAINTAINER, 1, name="keep-open"), labels=("keep-open",))
    hold = Hold(1, day(1), "maintainer", "", "keep-open", noticed_at=day(200))
    assert plan(thread, POLICIES["vllm"], on=400, holds=[hold]).is_idle


def test_a_waiting_label_that_only_a_maintainer_spoke_after_stays_until_it_does_harm(plan):
    activity = event("labeled", MAINTAINER, 1, name="awaiting response"), said(MAINTAINER, "I'll look.", 2)
    waiting = issue(1, "It crashes", "", *activity, labels=("awaiting response",))
    struck = issue(1, "It crashes", "", *activity, MARK, labels=("awaiting response", "Stale"))

    assert plan(waiting, POLICIES["lmdeploy"], on=3).is_idle
    assert plan(struck, POLICIES["lmdeploy"]).summary == "remove 'awaiting response', remove 'Stale'"


def test_old_closures_stand(plan):
    assert plan(closed(), on=16).summary == "remove 'stale', reopen, comment"
    assert plan(closed(), on=16, installed=15.5).summary == "it was closed before installation"
    assert plan(closed(), on=30).summary == "it was closed more than 14 days ago"


def test_a_chinese_report_is_answered_in_chinese(plan):
    thread = closed(title="服务启动后崩溃", body="发送第一个请求之后，服务就退出了，没有任何日志。")
    assert plan(thread, on=16).actions[-1].body.startswith("**已重新打开**：还没有维护者回复")


def test_it_acts_once_a_cycle_and_gives_up_on_a_bot_that_strikes_right_back(plan):
    assert plan(marked(), rescues=[rescue("unmark", 10, on=10)]).summary == "done already in this stale cycle"
    assert plan(marked(), rescues=[rescue("unmark", 9, on=9)]).is_idle
    assert plan(closed(), on=16, rescues=[rescue("reopen", 3, on=9)]).is_idle
    assert plan(marked(), rescues=[rescue("unmark", 0, on=0)]).summary == "remove 'stale'"


def test_a_closure_is_undone_if_the_bot_outran_the_removal_of_its_label(plan):
    thread = issue(1, "It crashes", "", event("closed", STALE_BOT, 60.001))
    planned = plan(thread, POLICIES["sglang"], on=61, rescues=[rescue("unmark", 60, on=60)])
    assert planned.summary == "reopen, comment"


def test_a_bot_that_ignores_updates_is_told_of_once_and_left_to_it(plan):
    bot = ActionsStale(10, 5, ignores_updates=True)
    planned = plan(marked(), bot)
    [comment] = planned.actions
    assert "will close this one all the same" in comment.body
    assert (planned.holds, planned.rescue) == ((), None)

    assert plan(marked(said(FIXTRAIL, "<!-- fixtrail:stale-guard:0 -->", 11)), bot, on=12).is_idle
    assert plan(closed(), bot, on=16).is_idle


def test_a_bot_whose_files_cannot_be_read_is_met_by_its_traces(plan):
    warned = issue(1, "It crashes", "", said(STALE_BOT, WARNING, 10))
    assert plan(marked(), None).summary == "remove 'stale'"
    # At first its label may still follow, and in the end the warning was an empty one.
    assert [bool(plan(warned, None, on=on).actions) for on in (10.001, 11, 50)] == [False, True, False]


def test_a_bot_that_closes_on_a_persons_word_is_no_stale_bot(plan):
    closing = event("closed", STALE_BOT, 15)
    by_label = issue(1, "It crashes", "", event("labeled", MAINTAINER, 14.999, name="out of scope"), closing)
    by_word = issue(1, "It crashes", "", said(MAINTAINER, "Closing as agreed.", 14.999), closing)
    by_command = marked(said(MAINTAINER, "Agreed.\r\n/close not-planned", 14.999), closing)

    assert {plan(thread, on=16).summary for thread in (by_label, by_word, by_command)} == {"no stale bot closed it"}
    assert plan(issue(1, "It crashes", "", closing), on=16).summary == "reopen, comment"


def test_a_lifted_hold_takes_its_label_off_even_before_github_has_told_of_it(plan):
    hold = Hold(1, day(8), "fixtrail", "", "keep-open")
    mute = Correction(1, "mute", "", "maintainer", True, day(8))
    planned = plan(issue(1, "It crashes"), POLICIES["vllm"], on=8, holds=[hold], corrections=[mute])
    assert planned.summary == "lift the hold, remove 'keep-open'"
