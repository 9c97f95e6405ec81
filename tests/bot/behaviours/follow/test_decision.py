from dataclasses import replace

import pytest

from bot.behaviours.follow.decision import MARKED_WRONG, UNCHANGED, Decision, Situation, decide

NEW = Situation(has_verdict=True)
PASSED_OVER = replace(NEW, is_same_report=True)
SPOKEN = replace(PASSED_OVER, comment="posted", had_verdict=True)
SILENT = replace(SPOKEN, has_verdict=False)
NOISE = "a maintainer has said so"

TABLE = {
    "a new report with a verdict": (NEW, Decision("comment")),
    "a new report with none": (Situation(), Decision("nothing")),
    "a first comment that would be noise": (replace(NEW, restraint=NOISE), Decision("nothing", NOISE)),
    "a command overrides restraint": (replace(NEW, restraint=NOISE, trigger="command"), Decision("comment")),
    "an event on an unchanged report": (PASSED_OVER, Decision("nothing", UNCHANGED)),
    "it keeps its first reason": (replace(PASSED_OVER, was_withheld=NOISE), Decision("nothing", NOISE)),
    "a command on an unchanged report": (replace(PASSED_OVER, trigger="command"), Decision("comment")),
    "a sweep of an unchanged report": (replace(PASSED_OVER, trigger="sweep"), Decision("comment")),
    "a sweep keeps restraint": (replace(PASSED_OVER, trigger="sweep", restraint=NOISE), Decision("nothing", NOISE)),
    "a posted comment is kept current": (replace(SPOKEN, restraint=NOISE), Decision("comment")),
    "a verdict that no longer holds": (SILENT, Decision("withdraw")),
    "a rejected verdict": (replace(SPOKEN, is_rejected=True), Decision("withdraw", MARKED_WRONG)),
    "a match ruled out": (replace(SILENT, is_rejected=True), Decision("withdraw", MARKED_WRONG)),
    "a command does not revive it": (
        replace(NEW, is_rejected=True, trigger="command"),
        Decision("nothing", MARKED_WRONG),
    ),
    "a deleted comment stays deleted": (replace(SPOKEN, comment="deleted"), Decision("nothing")),
    "a new report that lacks something": (Situation(has_request=True), Decision("request")),
    "an old report is not asked": (Situation(has_request=True, is_same_report=True), Decision("nothing")),
    "a request that was met": (Situation(comment="posted"), Decision("withdraw")),
    "a request that still stands": (Situation(comment="posted", is_same_report=True), Decision("nothing")),
}


@pytest.mark.parametrize("name", TABLE)
def test_decide(name):
    situation, decision = TABLE[name]
    assert decide(situation) == decision
