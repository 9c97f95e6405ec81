"""The Action, on the posts and the cache of an earlier release, repeats and withdraws nothing. See README.md."""

from pathlib import Path

import pytest

from tests.support.runner import Runner, texts


@pytest.fixture
def data():
    return Path(__file__).parent / "5ec0295" / "action"


@pytest.mark.parametrize("has_cache", [True, False], ids=["with the cache", "cache lost"])
def test_old_posts_are_recognised_and_followed(github, tracker, history, data, tmp_path, has_cache):
    runner = Runner(tracker, tmp_path / "runner", in_process=True)
    runner.old_caches = [data / "cache"] if has_cache else []

    def counts_after_a_run():
        result = runner.run("schedule")
        assert result.status == 0, result.log
        assert "Traceback" not in result.log and "without the cache" not in result.log
        return {number: len(texts(issue)) for number, issue in tracker.issues.items() if texts(issue)}

    for number in range(21, 27):
        tracker.issues[number].label("triaged")
    posted = dict.fromkeys((21, 22, 23, 25, 26), 1)
    assert counts_after_a_run() == posted
    assert all("tinyserve 1.1.0" in texts(tracker.issues[number])[0] for number in (21, 26))
    assert "#10" in texts(tracker.issues[22])[0]
    assert "tinyserve 1.1.0" not in texts(tracker.issues[23])[0]  # A maintainer ruled that fix out.

    history.tag("v1.2.0", date=github.clock.now())
    runner.caches = runner.caches if has_cache else []
    assert counts_after_a_run() == posted | {9: 1, 22: 2}
    assert "tinyserve 1.2.0" in texts(tracker.issues[22])[-1]
