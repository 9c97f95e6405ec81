import pytest

from bot.render.evidence import in_english
from index.code.facts import Fix, FixStatus


@pytest.mark.parametrize(
    ("named", "running", "answer", "first_release"),
    [
        ("20240523", "2.1.0b20240521", "lacks", "2.1.0b20240523"),
        ("20240523", "2.1.0b20240523", "contains", "2.1.0b20240523"),
        ("20240523", "2.1.0", "unknown", "20240523"),
        ("1.8", "1.7.3", "lacks", "1.8.0"),
        ("1.8", "1.10.0+cu118", "contains", "1.8.0"),
        ("1.8", "1.8.0rc1", "unknown", "1.8.0"),
        ("1.18.2", "1.19.0.dev0", "unknown", "1.18.2"),
        ("1.18.2", "1.18.1+eeb1df0", "unknown", "1.18.2"),
        ("b1000", "b999", "lacks", "b1000"),
        ("b1000", "0.3.1", "unknown", "b1000"),
    ],
)
def test_with_no_code_the_thread_is_the_source(open_codebase, named, running, answer, first_release):
    codebase, fix = open_codebase(package="acme"), Fix(version=named)

    found = codebase.contains(fix, codebase.build_of(running))

    assert (found.answer, found.first_release) == (answer, first_release)
    assert "The thread says" in in_english(found.evidence)[0]
    assert codebase.status(fix, example_version=running) == FixStatus(None, None, first_release, "thread")


def test_a_pull_request_cannot_be_judged_without_git(open_codebase):
    codebase = open_codebase(package="acme")
    assert codebase.contains(Fix(pulls=(12,)), codebase.build_of("1.0")).answer == "unknown"
    assert codebase.status(Fix(pulls=(12,))).merged is None


def test_commits_are_placed_by_the_tags_around_them(repository, codebase):
    commits = []
    for tag in (None, "v1.0.0", None, "v1.1.0", None):
        commits.append(repository.commit("Work"))
        if tag:
            repository.tag(tag)
    found = [codebase.contains(Fix(version="1.1"), codebase.build_of(sha)).answer for sha in commits]
    assert found == ["lacks", "lacks", "unknown", "contains", "contains"]


def test_code_outranks_the_thread(repository, codebase):
    repository.commit("Start", {"acme/__init__.py": "broken()\n"})
    repository.tag("v1.0.0")
    repository.commit("Mend (#12)", {"acme/__init__.py": "fixed()\n"})
    repository.tag("v1.0.1")

    found = codebase.contains(Fix(pulls=(12,), version="1.0.0"), codebase.build_of("1.0.0"))
    assert (found.answer, found.first_release) == ("lacks", "1.0.1")
