"""Generated packages are really installed, their failures go to the bot, and its advice is followed."""

from dataclasses import replace
from itertools import count

import pytest

from tests.support.truth.stories import LAST, story_of
from tests.support.truth.trial import Trials


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    with Trials(tmp_path_factory.mktemp("truth")) as opened:
        yield opened


def first_seed(kind, condition=lambda story: True):
    return next(seed for seed in count() if (story := story_of(seed)).kind == kind and condition(story))


def is_unreleased(story):
    own = story.packages[0]
    return story.is_curable and not story.works({own.name: LAST - 1})


def test_no_claim_is_false_and_no_advice_fails(trials):
    outcomes = [trials.play(seed) for seed in range(10)]
    assert [(each.seed, *each.false_claims, *each.failed_advice) for each in outcomes] == [(n,) for n in range(10)]
    assert sum(each.is_cured for each in outcomes) >= 0.7 * sum(each.is_curable for each in outcomes)


@pytest.mark.parametrize("is_checkout", [False, True])
def test_an_unreleased_change_is_installed_with_what_it_requires(trials, is_checkout):
    def fits(story):
        return is_unreleased(story) and story.is_checkout == is_checkout and len(story.packages) == 2

    assert trials.play(first_seed("added function, plain", fits)).is_cured


@pytest.mark.parametrize(
    "seed",
    [521, 523, 1052, 1086, 900355, 900630],
    ids=["commit's Python", "pin with new code", "conditional", "unknown build", "marker", "pin's Python"],
)
def test_advice_that_once_failed(trials, seed):
    outcome = trials.play(seed)
    assert (outcome.false_claims, outcome.failed_advice) == ([], [])


def test_a_false_claim_and_a_useless_command_are_caught(trials):
    def tamper(diagnosis):
        findings = (replace(diagnosis.findings[0], release="1.0.0"),)
        return replace(
            diagnosis, findings=findings, comment=diagnosis.comment.replace("pip install", "pip install --dry-run")
        )

    seed = first_seed(
        "added method, plain", lambda story: story.is_curable and not (story.is_checkout or is_unreleased(story))
    )
    outcome = trials.play(seed, tamper)
    assert outcome.false_claims
    assert outcome.failed_advice


@pytest.mark.parametrize("seed", [900642, 900838, 900224, 950084, 950025, 900040])
def test_no_spelling_or_version_is_advised_for_a_name_behind_a_condition(trials, seed):
    assert story_of(seed).kind.endswith("conditional")
    outcome = trials.play(seed)
    assert not (outcome.failed_advice or outcome.false_claims)
