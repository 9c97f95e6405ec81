"""From a report's words to a range of changes, and to the suspects among them."""

import pytest

from index.regression.span import BadRange, Builds, Regression, changes_in
from tests.support.acme import ask, crash, frame, project, register
from tests.support.git_repository import Pin
from tests.support.threads import issue, said


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Fine in 1.0.0 and in 1.1.0, but wrong in 1.2.0.", Regression("1.1.0", "1.2.0")),
        ("After upgrading from 1.1.0 to 1.2.0 the sums are wrong.", Regression("1.1.0", "1.2.0")),
        ("acme==1.2.0\n\nThis used to work in 1.0.0.", Regression("1.0.0", "1.2.0")),
        ("Broken since 1.2.0.", Regression(None, "1.2.0")),
        ("1.1.0 fails, and 1.2.0 works.", None),
        ("It fails in 1.1.0 and in 1.2.0.", None),
        ("acme==1.2.0\n\nIt works on the CPU with 1.2.0.", None),
        ("acme==1.2.0\n\nWith acme 1.2.0 it worked on the A100, on the H100 it hangs.", None),
        ("acme==1.1.0\n\nAfter upgrading from 1.1.0 to 1.2.0 the problem is gone.", None),
        ("It is still failing as of 1.2.0.", None),
        ("A degradation in speed, 1.1.0 vs 1.2.0", Regression("1.1.0", "1.2.0")),
        ("### First Bad Commit\n\nI used 1.2.0", None),
        ("It worked in 4.40.0 and fails in 4.41.0.", None),
    ],
)
def test_the_range_is_the_narrowest_one_of_the_projects_own(workspace, history, words, expected):
    assert ask(register(workspace, history), words).inquiry.regression == expected


def test_the_last_good_version_is_not_the_one_that_ran(workspace, history):
    found = ask(register(workspace, history), "acme==1.1.0\n\nI downgraded to 1.1.0, since 1.2.0 crashes.")
    assert (found.to_json()["regression"], found.build.stated) == ({"good": "1.1.0", "bad": "1.2.0"}, "1.2.0")


def test_a_later_comment_of_the_reporters_gives_the_range(workspace, history):
    from bot.diagnosis.diagnose import diagnose
    from bot.diagnosis.reports import question_about
    from bot.settings.repository import RepositorySettings
    from index.threads.model import Actor

    thread = issue(20, "Wrong sums", "acme==1.2.0", said(Actor("bystander"), "1.0.0 works.", 21), on=20)
    thread = thread.merged_with(
        issue(20, "Wrong sums", "acme==1.2.0", said(thread.author, "I tried 1.1.0, which is fine.", 22), on=20)
    )
    knowledge = register(workspace, history, [thread])
    found = diagnose(knowledge, question_about(knowledge, knowledge.threads.get(20)), RepositorySettings())
    assert found.inquiry.regression == Regression("1.1.0", "1.2.0")


def test_a_backport_stands_for_its_original(workspace, history):
    builds = Builds(register(workspace, history).codebase)
    pulls = lambda good, bad: [each.pull for each in changes_in(Regression(good, bad), builds)[2]]  # noqa: E731
    assert (pulls("1.1.0", "1.1.1"), pulls("1.1.1", "1.2.0"), pulls(None, "1.1.0")) == ([7], [5, 6, 8], [1, 2, 3, 4])


def test_a_revert_on_a_release_branch_stands_for_itself(workspace, history):
    history.commit('Revert "Change part 3 (#3)" (#40)', {"acme/part3.py": None}, branch="release-1.1")
    history.tag("v1.1.2", "release-1.1")
    builds = Builds(register(workspace, history).codebase)
    assert [each.pull for each in changes_in(Regression("1.1.1", "1.1.2"), builds)[2]] == [40]
    with pytest.raises(BadRange, match="reversed"):
        changes_in(Regression("1.2.5", "1.2.0"), builds)


def test_a_range_that_cannot_be_searched_says_why(workspace, history):
    orphan = history.commit("Pages", {"index.html": ""}, branch="pages")
    builds = Builds(register(workspace, history).codebase)
    ranges = {
        "reversed": ("1.2.0", "1.0.0"),
        "unknown": ("0.3.0", "1.2.0"),
        "unrelated": (orphan, "1.2.0"),
        "empty": ("1.1.0", "1.1.0"),
    }
    for kind, ends in ranges.items():
        with pytest.raises(BadRange) as raised:
            changes_in(Regression(*ends), builds)
        assert raised.value.kind == kind


def test_suspects_follow_what_the_report_names_and_leave_out_docs_and_tests(workspace, tmp_path):
    first = {
        "src/options.cpp": 'flag("--prefix-cache");\n',
        "src/sample.cpp": "int top;\n",
        "src/cuda/mul.cu": "",
        "src/metal/mul.m": "",
    }
    steps = [
        ("Tidy the options (#1)", {"src/options.cpp": 'flag("--prefix-cache");\nint tidy;\n'}),
        ("Tidy sampling (#2)", {"src/sample.cpp": "int top = 1;\n"}),
        ("Tile the product (#3)", {"src/metal/mul.m": "int tile;\n"}),
        ("Tile the product (#4)", {"src/cuda/mul.cu": "int tile;\n"}),
        ("Describe the prefix cache on CUDA (#5)", {"docs/cache.md": "--prefix-cache", "tests/test_cache.py": ""}),
        ("Move on", {"third_party/kernels": Pin("1" * 40)}),
    ]
    history = project(tmp_path / "acme", first, *steps, "v1.1.0")
    knowledge, span = register(workspace, history), "It worked in 1.0.0, and fails in 1.1.0."

    by_flag = ask(knowledge, f"{span} I run with --prefix-cache.", "Garbage output").to_json()["suspects"]
    assert (by_flag[0]["number"], by_flag[0]["reason"]) == (1, "changed a file that has `prefix_cache`")
    assert {each["number"] for each in by_flag} == {1, 2, 3, 4, None} and history.sha() in [
        each["commit"] for each in by_flag
    ]
    by_backend = [each.commit.pull for each in ask(knowledge, span, "30% slower on CUDA").suspects]
    assert by_backend[0] == 4 and by_backend.index(3) > by_backend.index(2)


def test_the_change_that_wrote_the_failing_line_comes_first(workspace, tmp_path):
    load = "def load(config):\n    return config[{!r}]\n"
    steps = [
        ("Rework loading (#1)", {"acme/load.py": load.format("rope_theta")}),
        ("Add tools (#2)", {"acme/tools.py": "A = 1\n"}),
    ]
    history = project(tmp_path / "acme", {"acme/load.py": load.format("base")}, *steps, "v1.1.0")
    body = crash(
        "KeyError: 'rope_theta'",
        frame(history, "acme/load.py", "return", "load", "v1.1.0"),
        stated="acme==1.1.0",
        words="It worked in 1.0.0.",
    )
    found = ask(register(workspace, history), body)
    assert [each.commit.pull for each in found.suspects] == [1, 2] and "#1" not in (found.comment or "")
