"""What the guard decides for one issue at one moment."""

from types import SimpleNamespace

import pytest

from bot.behaviours.stale.case import Case
from bot.behaviours.stale.conversation import Turn
from bot.behaviours.stale.plan import plan_for
from bot.behaviours.stale.policies.detect import detect
from bot.settings.stale import StaleSettings
from index.threads.model import Actor, Correction
from tests.bot.behaviours.stale.stale_bots import POLICIES, WARNING, WORKFLOW, ActionsStale, actions_stale
from tests.support.threads import MAINTAINER, STALE_BOT, day, event, issue, said

PLAIN = ActionsStale(10, 5)
FIXTRAIL = Actor("fixtrail[bot]", is_bot=True)
MARK = event("labeled", STALE_BOT, 10, name="stale")


@pytest.fixture
def plan(workspace):
    repository = workspace.repositories.add("acme/engine")

    def plan(thread, bot=PLAIN, *, on=11, installed=0, settings=None, may_lift=True, **known):
        files = bot.files if bot else {}
        case = Case(
            repository=repository,
            thread=thread,
            policies=detect(files, files.get).policies,
            settings=StaleSettings(**settings or {}),
            moment=day(on),
            installed_at=day(installed),
            judge=lambda: Turn("unanswered", day(0)),
            **{"login": FIXTRAIL.login, "is_own_account": lambda login: login == FIXTRAIL.login} | known,
        )
        return plan_for(case, may_lift=may_lift)

    return plan


def marked(*activity, title="It crashes", body="", labels=(), **fields):
    return issue(1, title, body, MARK, *activity, labels=("stale", *labels), **fields)


def closed(**fields):
    return marked(event("closed", STALE_BOT, 15), **fields)


def unmarked(on):
    return event("unlabeled", FIXTRAIL, on, name="stale")


def marked_after(*activity):
    return issue(1, "It crashes", "", *activity, MARK, labels=("stale",))


def test_only_bug_reports_by_people_that_a_bot_marked_are_guarded(plan):
    by_hand = issue(1, "It crashes", "", event("labeled", MAINTAINER, 10, name="stale"), labels=("stale",))
    mute = Correction(1, "mute", "", "maintainer", True, day(1))

    assert plan(marked()).summary == "remove 'stale'"
    assert plan(marked(title="[Feature] A sampler")).summary == "features are not guarded"
    assert plan(marked(title="How do I pick a card?")).summary == "questions are not guarded"
    assert plan(marked(title="How do I pick a card?"), settings={"kinds": ["question"]}).summary == "remove 'stale'"
    assert plan(marked(author=STALE_BOT)).summary == "a bot opened it"
    assert plan(marked(), corrections=[mute]).summary == "remove 'stale'"
    assert plan(by_hand).summary == "a person marked it as stale"


def test_an_exempt_label_with_another_meaning_is_added_only_if_the_settings_name_it(plan):
    bot = ActionsStale(10, 5, exempt=("good first issue", "triaged"))
    assert plan(marked(), bot).summary == "remove 'stale'"
    assert plan(marked(), bot, settings={"hold_label": "triaged"}).summary == "add 'triaged', remove 'stale'"


def test_a_maintainers_label_holds_even_if_the_stale_bot_does_not_know_it(plan):
    planned = plan(marked(event("labeled", MAINTAINER, 10.5, name="pinned"), title="[RFC] A plan", labels=("pinned",)))
    assert (planned.summary, planned.actions[0].reason) == ("remove 'stale'", "a maintainer labelled it to stay open")


def test_a_maintainers_hold_never_lapses(plan):
    thread = issue(1, "It crashes", "", event("labeled", MAINTAINER, 1, name="keep-open"), labels=("keep-open",))
    assert plan(thread, POLICIES["vllm"], on=400).is_idle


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


def test_it_gives_up_on_a_bot_that_strikes_right_back(plan):
    reopened = event("closed", STALE_BOT, 8), event("reopened", FIXTRAIL, 9), MARK, event("closed", STALE_BOT, 15)
    assert plan(marked_after(unmarked(9))).is_idle
    assert plan(issue(1, "It crashes", "", *reopened, labels=("stale",)), on=16).is_idle
    assert plan(marked_after(unmarked(0))).summary == "remove 'stale'"


def test_a_silent_reopening_is_not_repeated_against_a_bot_that_goes_by_its_old_warning(plan):
    mute = Correction(1, "mute", "", "maintainer", True, day(1))
    first = said(STALE_BOT, WARNING, 24), event("closed", STALE_BOT, 32)
    second = event("reopened", FIXTRAIL, 32.1), event("closed", STALE_BOT, 40)
    known = {"bot": POLICIES["transformers"], "corrections": [mute]}

    assert plan(issue(1, "It crashes", "", *first), on=33, **known).summary == "reopen"
    assert plan(issue(1, "It crashes", "", *first, *second), on=41, **known).is_idle


def test_the_actions_own_last_comment_is_a_mark_for_a_script_that_goes_by_the_last_speaker(plan):
    told = said(STALE_BOT, "<!-- fixtrail-stamp e30= -->\n\nUpgrade.\n\n<!-- fixtrail:diagnosis:0 -->", 1)
    action = {"bot": POLICIES["transformers"], "login": STALE_BOT.login}
    feature = issue(1, "[Feature] A sampler", "", told)
    timed_out = issue(1, "It crashes", "", said(STALE_BOT, WARNING, 24), event("closed", STALE_BOT, 32))

    assert plan(feature, on=2, settings={"hold_label": "wip"}, **action).summary == "add 'wip'"
    assert plan(timed_out, on=33, **action).summary == "the stale bot would close it again"


def test_an_issue_that_the_stale_bot_may_spare_is_not_labelled(plan):
    def bot(**inputs):
        text = actions_stale(days_before_stale=10, stale_issue_label="stale", exempt_issue_labels="keep-open", **inputs)
        return SimpleNamespace(files={WORKFLOW: text})

    by_type, unreadable = bot(only_issue_types="bug"), bot(only_labels="${{ vars.LABELS }}")
    assert plan(issue(1, "It crashes"), by_type).is_idle
    assert plan(issue(1, "It crashes", issue_type="Bug"), by_type).summary == "add 'keep-open'"
    assert plan(issue(1, "It crashes"), unreadable).is_idle
    assert plan(marked(), unreadable).summary == "add 'keep-open', remove 'stale'"


def test_a_closure_is_undone_if_the_bot_outran_the_removal_of_its_label(plan):
    thread = issue(1, "It crashes", "", unmarked(60), event("closed", STALE_BOT, 60.001))
    planned = plan(thread, POLICIES["sglang"], on=61)
    assert planned.summary == "reopen, comment"


def test_a_bot_that_ignores_updates_is_told_of_once_and_left_to_it(plan):
    bot = ActionsStale(10, 5, ignores_updates=True)
    planned = plan(marked(), bot)
    [comment] = planned.actions
    assert "will close this one all the same" in comment.body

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


def test_a_hold_is_not_lifted_on_a_judgement_made_without_the_whole_history(plan):
    held = issue(1, "[Feature] A sampler", "", event("labeled", FIXTRAIL, 8, name="keep-open"), labels=("keep-open",))
    assert plan(held, POLICIES["vllm"]).summary == "lift the hold, remove 'keep-open'"
    assert plan(held, POLICIES["vllm"], may_lift=False).is_idle
