"""Each verdict's whole comment, in both languages. `UPDATE_SNAPSHOTS=1 pytest` rewrites the snapshots."""

import os
import re
from pathlib import Path

import pytest

from bot.checks.question import Question
from bot.diagnosis.diagnose import diagnose
from bot.settings.repository import RepositorySettings
from tests.support.sample_project import ISSUE, build_history, register, report, resolved_thread
from tests.support.threads import BYSTANDER, MAINTAINER, REPORTER, day, event, issue, pull, said

SNAPSHOTS = Path(__file__).parent / "comments"
WORDS = {"en": "The engine does not start.", "zh": "启动推理服务的时候报错了，加载旧的模型权重就会失败，请问怎么解决？"}
SETTINGS = RepositorySettings.model_validate({"replies": {"old": {"text": "Convert it first.", "match": ["rope_"]}}})


def earlier(*activity):
    return issue(ISSUE, "Older checkpoints do not load", report(), *activity, on=5)


ADVICE = said(MAINTAINER, "That checkpoint is too old: convert it with the export script first.", 6)
WORKAROUND = said(BYSTANDER, "As a workaround, add the key to config.json.", 6)
ANSWERED = earlier(ADVICE, said(REPORTER, "That worked, thanks.", 7), event("closed", REPORTER, 7))
# Name: the threads, whether there is git, the day, and the report's options.
CASES = {
    "upgrade": ([resolved_thread()], True, 25, {}),
    "upgrade.dated": ([resolved_thread()], True, 25, {"version": None}),
    "upgrade.nightly": (
        [earlier(said(MAINTAINER, "Fixed in the 20240110 nightly.", 11))],
        False,
        25,
        {"version": "1.0.0b20240105"},
    ),
    "unreleased": ([resolved_thread()], True, 15, {}),
    "wrong-install": ([resolved_thread()], True, 25, {"version": "1.1.0"}),
    "has-fix": ([resolved_thread()], True, 25, {"version": "1.1.0", "fixed": True}),
    "need-version": ([earlier(said(MAINTAINER, "Fixed in 1.1.0.", 6))], False, 25, {"version": None}),
    "need-version.commit": ([earlier(said(MAINTAINER, "Fixed by abc1234def.", 6))], False, 25, {}),
    "answered": ([ANSWERED], True, 8, {}),
    "known": ([earlier(WORKAROUND), pull(9, body="Fixes #7", on=7)], True, 8, {}),
    "known.pull": ([pull(9, body=report(), on=7)], True, 8, {}),
    "advice": ([], True, 8, {}),
}


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return build_history(tmp_path_factory.mktemp("history") / "tinyserve")


@pytest.mark.parametrize("name", CASES)
def test_the_comment_of_each_verdict(workspace, history, name):
    threads, with_git, on, options = CASES[name]
    knowledge = register(workspace, history if with_git else None, threads)
    questions = [Question("It does not start", report(words=words, **options)) for words in WORDS.values()]
    found = [diagnose(knowledge, question, SETTINGS, day(on)) for question in questions]
    assert {each.verdict for each in found} == {name.partition(".")[0]}
    text = re.sub(r"issuecomment-\d+", "issuecomment-1", "\n\n---\n\n".join(each.comment for each in found)) + "\n"
    snapshot = SNAPSHOTS / f"{name}.md"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(text, "utf-8")
    assert text == snapshot.read_text("utf-8")
