"""The expected hashes are those that release 0.1.0 stores for the same values."""

from datetime import UTC, datetime

import pytest

from bot.behaviours.follow.hashes import hash_of, question_hash
from bot.checks.question import Question
from index.code.facts import Fix, FixStatus
from index.threads.model import Correction
from index.threads.resolution import NamedFix, Resolution, Source

WHEN = datetime(2024, 1, 6, tzinfo=UTC)


@pytest.mark.parametrize(
    ("question", "stored"),
    [
        (
            Question("It's down", '报错\n"x"', 7, author="reporter"),
            "f96e957463b6ee827bb06f1c6ef9acdaedf06a1b7a9c4add948f87508998e6d4",
        ),
        (
            Question("t", "b", 7, 12, ("later",), "other"),
            "e739909d0cfc551eda49daf440a0a360146065af79605308db267c7483d581b5",
        ),
    ],
)
def test_a_question_hashes_as_released(question, stored):
    assert question_hash(question) == stored


def test_the_sources_of_a_diagnosis_hash_as_released():
    source = Source("maintainer", WHEN, 11)
    fix = NamedFix(Fix((8, 9), ("abc",), ((8, "def"),), "1.1.0"), source, True)
    resolution = Resolution(7, "fixed", source, (fix,), workaround=source, duplicates=(3,))
    corrections = [Correction(20, "wrong", "#7", "ada", True, WHEN, 5)]
    facts = [corrections, 7, "closed", None, [], resolution, [FixStatus(True, "def", "1.1.0")], ["1.0.0"]]
    assert hash_of(facts) == "05eed95e235b06df1b5e6298a7575294f821e8e0de9a3c5061a3fc80e58294cb"
