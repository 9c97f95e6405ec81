import random
from contextlib import closing
from math import ceil, log2

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from index.git.command import Git
from index.git.history import History
from index.regression.bisection import Bisection, Contradiction
from tests.support.git_repository import GitRepository


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    repository = GitRepository(tmp_path_factory.mktemp("line"))
    script = "".join(
        f"commit refs/heads/main\ncommitter A <a@example.test> {n} +0000\ndata 1\nx\n" for n in range(1, 202)
    )
    repository.git("fast-import", "--quiet", stdin=script.encode())
    with closing(Git(repository.path)) as git:
        yield History(git)


def run(bisection, cause, ready_made=(), unbuildable=()):
    tried = []
    while build := bisection.next_build(ready_made):
        tried.append(position := bisection.history.position(build))
        bisection = bisection.after(
            build, "skip" if position in unbuildable else "bad" if position >= cause else "good"
        )
    return [bisection.history.position(each.sha) for each in bisection.left], tried


def test_whatever_the_weights_it_finds_the_cause_within_two_steps_of_halving(line):
    chance = random.Random(0)
    for _ in range(150):
        changes = line.trunk[1 : chance.randint(2, 201)]
        weights = {each.sha: chance.random() ** chance.choice([1, 40]) * 3**at for at, each in enumerate(changes)}
        releases = [each.sha for each in changes if chance.random() < 0.05]
        cause = chance.randint(1, len(changes))
        left, tried = run(Bisection.start(line, changes, weights), cause, [releases])
        assert left == [cause] and len(tried) <= ceil(log2(len(changes))) + 2


def test_a_strong_suspect_is_confirmed_in_two_steps(line):
    assert run(Bisection.start(line, line.trunk[1:], {line.trunk[90].sha: 1}), 90) in [
        ([90], [89, 90]),
        ([90], [90, 89]),
    ]


def test_releases_come_before_nightlies_and_those_before_compiling(line):
    releases, nightlies = ([line.trunk[at].sha for at in places] for places in ((70, 160), range(10, 200, 20)))
    _, tried = run(Bisection.start(line, line.trunk[1:], {}), 97, [releases, nightlies])
    assert tried[:2] == [70, 160] and {90, 110} <= set(tried[2:5]) and all(90 < each < 110 for each in tried[5:])


def test_skipped_builds_leave_the_changes_that_only_they_tell_apart(line):
    assert run(Bisection.start(line, line.trunk[1:], {}), 50, unbuildable=(49, 50))[0] == [49, 50, 51]


def test_an_answer_that_leaves_no_change_is_a_contradiction(line):
    bisection = Bisection.start(line, line.trunk[1:], {}).after(line.trunk[100].sha, "good")
    with pytest.raises(Contradiction):
        bisection.after(line.trunk[60].sha, "bad")


def test_in_a_terminal(history):
    def bisect(good, bad, answers=""):
        return CliRunner().invoke(
            app, ["bisect", "--git", str(history.path), "--good", good, "--bad", bad], input=answers
        )

    said = bisect("1.0.0", "1.2.0", "bad\nundo\nwhat\ngood\nbad\nbad\nbad\nbad\n").stdout
    assert 'pip install "acme==1.1.' in said and "That is not one of them" in said
    assert "the first bad change is #" in said.splitlines()[-1]
    assert "1.2.0 is newer than 1.0.0" in str(bisect("1.2.0", "1.0.0").exception)


def test_a_nearly_sure_suspect_still_leaves_one_step(line):
    bisection = Bisection.start(line, line.trunk[1:3], {line.trunk[1].sha: 1})
    assert (str(bisection.steps_left), bisection.after(line.trunk[1].sha, "bad").steps_left) == ("1", 0)
