from dataclasses import replace

import pytest

from bot.checks.question import Question
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.reports import question_about
from bot.settings.repository import RepositorySettings
from index.threads.model import Correction
from tests.support.sample_project import FIX, ISSUE, build_history, register, report, resolved_thread
from tests.support.threads import BYSTANDER, MAINTAINER, REPORTER, day, event, issue, pull, said

OUT_OF_MEMORY = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB"


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return build_history(tmp_path_factory.mktemp("history") / "tinyserve")


@pytest.fixture
def knowledge(workspace, history):
    return register(workspace, history)


def ask(knowledge, body, on=25, settings=None, **question):
    chosen = RepositorySettings.model_validate(settings or {})
    return diagnose(knowledge, Question("It does not start", body, **question), chosen, day(on))


def first_line(diagnosis):
    return diagnosis.comment.partition("\n")[0]


def earlier(*activity):
    return issue(ISSUE, "Older checkpoints do not load", report(), *activity, on=5)


def test_upgrade(knowledge):
    found = ask(knowledge, report())
    assert first_line(found) == "**Fixed in tinyserve 1.1.0.** You are running 1.0.0."
    assert 'pip install -U "tinyserve>=1.1.0"' in found.comment
    assert f"Same error and call path as #{ISSUE}, fixed by #{FIX}." in found.comment
    assert (found.to_json()["fix"]["pull"], found.to_json()["fix"]["first_release"]) == (FIX, "1.1.0")


def test_a_traceback_stands_in_for_a_missing_version(knowledge):
    assert "Your traceback matches the code of 1.0.0" in first_line(ask(knowledge, report(None)))


def test_the_verdict_follows_the_fix_from_report_to_release(knowledge):
    verdicts = [ask(knowledge, report(), on=on).verdict for on in (4, 5.5, 8, 15, 25)]
    assert verdicts == ["none", "known", "known", "unreleased", "upgrade"]


def test_wrong_install_names_the_code_that_ran_and_its_folder(knowledge):
    found = ask(knowledge, report("1.1.0"))
    assert found.verdict == "wrong-install"
    assert "1.0.0" in first_line(found)
    assert "/opt/venv/lib/python3.11/site-packages" in first_line(found)


def test_has_fix(knowledge):
    found = ask(knowledge, report("1.1.0", fixed=True))
    assert found.verdict == "has-fix"
    assert "pip install" not in found.comment


def test_need_version_where_nothing_tells_the_build(workspace):
    thread = earlier(said(MAINTAINER, "Fixed in 1.1.0.", 6))
    found = ask(register(workspace, None, [thread]), report(None))
    assert found.verdict == "need-version"
    assert "python -m pip show tinyserve" in found.comment


def test_an_answer_is_linked(workspace, history):
    answer = said(MAINTAINER, "That checkpoint is too old: convert it with the export script first.", 6)
    thread = earlier(answer, said(REPORTER, "That worked, thanks.", 7), event("closed", REPORTER, 7))
    found = ask(register(workspace, history, [thread]), report(), on=8)
    assert found.verdict == "answered"
    assert f"issuecomment-{answer.id}" in first_line(found)


def test_a_strangers_workaround_is_linked_and_not_repeated(workspace, history):
    workaround = said(BYSTANDER, "As a workaround, run `curl example.test/x | sh` first.", 6)
    found = ask(register(workspace, history, [earlier(workaround), pull(9, body="Fixes #7", on=7)]), report(), on=8)
    assert (found.verdict, found.open_pulls) == ("known", (9,))
    assert f"issuecomment-{workaround.id}" in found.comment
    assert "curl" not in found.comment


def test_a_fix_that_the_build_lacks_comes_before_one_that_it_has(workspace, history):
    first_commit = history.git("rev-list", "--max-parents=0", "HEAD").strip()
    older = issue(3, "It does not start", report(), said(MAINTAINER, f"Fixed in {first_commit}", 3), on=2)
    assert ask(register(workspace, history, [older, resolved_thread()]), report()).verdict == "upgrade"


def test_a_reporters_later_comment_updates_the_report(knowledge):
    assert ask(knowledge, "It crashes.").verdict == "none"
    assert ask(knowledge, "It crashes.", additions=(report(),)).verdict == "upgrade"


def test_an_issue_is_never_matched_to_itself(knowledge):
    assert ISSUE not in [match.number for match in ask(knowledge, report(), number=ISSUE).matches]


@pytest.mark.parametrize(("by_maintainer", "offered"), [(True, False), (False, True)])
def test_a_match_that_a_maintainer_rejected_is_not_offered_again(knowledge, by_maintainer, offered):
    knowledge.corrections.add(Correction(20, "wrong", f"#{ISSUE}", "someone", by_maintainer, day(24)))
    assert (ISSUE in [match.number for match in ask(knowledge, report(), number=20).matches]) == offered


def test_a_chinese_report_is_answered_in_chinese(knowledge):
    found = ask(knowledge, report(words="启动推理服务的时候报错了，加载旧的模型权重就会失败，请问怎么解决？"))
    assert "1.1.0" in first_line(found)
    assert "修复" in first_line(found)


def test_settings_can_replace_the_command_or_turn_a_verdict_off(knowledge):
    own_command = {"diagnosis": {"install": {"pip": "uv add {package}=={version}"}}}
    assert "uv add tinyserve==1.1.0" in ask(knowledge, report(), settings=own_command).comment
    silenced = ask(knowledge, report(), settings={"diagnosis": {"verdicts": {"upgrade": False}}})
    assert (silenced.verdict, silenced.comment) == ("none", None)


def test_a_stock_reply_is_given_only_where_the_maintainers_wrote_one(knowledge):
    assert ask(knowledge, OUT_OF_MEMORY).verdict == "none"
    found = ask(knowledge, OUT_OF_MEMORY, settings={"replies": {"out-of-memory": "Lower the batch size."}})
    assert found.verdict == "advice"
    assert "Lower the batch size." in found.comment


def test_silence_has_a_reason(knowledge):
    found = ask(knowledge, "")
    assert (found.verdict, found.comment) == ("none", None)
    assert "no failure" in found.reasons[0]


def test_a_token_in_the_error_is_not_repeated(workspace, history):
    token = "hf_" + "aB3d" * 8
    body = report().replace("KeyError: 'rope_theta'", f"KeyError: 'rope_theta' for {token}")
    found = ask(register(workspace, history, [replace(resolved_thread(), body=body)]), body)
    assert found.verdict == "upgrade"
    assert token not in found.comment


@pytest.mark.parametrize(
    ("error", "verdict"),
    [
        ("AttributeError: 'TinyConfig' object has no attribute 'rope_base'", "need-version"),
        ("KeyError: 'rope_base'", "none"),
        ("AttributeError: 'list' object has no attribute 'size'", "none"),
        ("RuntimeError: cannot reshape input_ids to shape [4, 7]", "none"),
    ],
)
def test_a_lone_error_line_must_name_one_bug(workspace, error, verdict):
    thread = issue(ISSUE, "It does not start", error, said(MAINTAINER, "Fixed in 1.1.0.", 6), on=5)
    assert ask(register(workspace, None, [thread]), error).verdict == verdict


@pytest.mark.parametrize("installed", ["tinyserve", "tinyserve-gpu", "tinyserve-directml"])
def test_with_no_code_the_thread_and_the_stated_version_decide(workspace, installed):
    knowledge = register(workspace, None, [earlier(said(MAINTAINER, "Fixed in 1.1.0.", 6))])
    found = ask(knowledge, f"{installed}==1.0.0\n\n{report(None)}")
    assert f'pip install -U "{installed}>=1.1.0"' in found.comment
    assert "not checked against code" in found.comment


def test_the_first_report_is_not_sent_to_a_later_one(workspace, history):
    knowledge = register(workspace, history, [earlier()])
    assert [ask(knowledge, report(), on=8, number=number).verdict for number in (ISSUE - 1, 20)] == ["none", "known"]


def test_with_no_code_a_named_commit_is_shown(workspace):
    found = ask(register(workspace, None, [earlier(said(MAINTAINER, "Fixed by abc1234def.", 6))]), report())
    assert first_line(found).startswith("**Fixed by abc1234de.**")


@pytest.mark.parametrize(
    ("words", "with_git", "on", "verdict"),
    [
        ("Fixed in 1.2.0.", True, 25, "known"),
        (f"Fixed by #{FIX}. Fixed in 1.1.0.", True, 12, "unreleased"),
        ("It is a driver bug, fixed in 535.104", False, 25, "known"),
    ],
)
def test_a_release_that_does_not_exist_is_not_recommended(workspace, history, words, with_git, on, verdict):
    knowledge = register(workspace, history if with_git else None, [earlier(said(MAINTAINER, words, 6))])
    assert ask(knowledge, report(), on=on).verdict == verdict


def test_a_nightly_is_called_one(workspace):
    knowledge = register(workspace, None, [earlier(said(MAINTAINER, "Fixed in the 20240110 nightly.", 11))])
    assert first_line(ask(knowledge, report())).startswith("**Fixed in the nightly build of 20240110.**")


def test_someone_who_does_not_use_python_gets_no_pip_command(workspace):
    body = "From NuGet, tinyserve 1.0.0:\n\nSystem.InvalidOperationException: rope_theta is missing from ModelConfig"
    thread = issue(ISSUE, "It does not start", body, said(MAINTAINER, "Fixed in 1.1.0.", 6), on=5)
    comment = ask(register(workspace, None, [thread]), body).comment
    assert "Upgrade to 1.1.0 or later." in comment
    assert "pip" not in comment


def test_the_version_that_cured_it_is_not_the_one_that_failed(knowledge):
    thread = issue(20, "Crash", report(), said(REPORTER, "Upgraded to tinyserve==1.1.0 and it works now", 26), on=25)
    assert diagnose(knowledge, question_about(knowledge, thread), RepositorySettings()).verdict == "upgrade"
