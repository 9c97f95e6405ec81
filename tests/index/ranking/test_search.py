"""Which changes are searched, and in what order they come."""

from index.code.facts import Fix
from tests.support.threads import day


def numbers(matches):
    return [match.number for match in matches]


def test_nothing_after_the_moment_is_found_or_counted(project):
    project.fix_penalty(date=day(2))
    query = project.penalty_query(moment=day(3))
    before = project.fixes(query, day(3))
    project.edit("Fix penalty_window again (#11)", "acme/sampler.py", "window or 0", "window or 1", date=day(4))
    template = {".github/ISSUE_TEMPLATE/bug.md": query.report.title}
    project.git.commit("Add a template (#12)", template, date=day(5))

    assert 11 in numbers(project.fixes(project.penalty_query()))
    assert project.fixes(query, day(3)) == before
    assert numbers(before) == [10]
    assert project.fixes(query, day(1)) == []


def test_what_the_build_has_is_left_out_even_as_a_backport(project):
    project.git.branch("release")
    project.git.cherry_pick(project.fix_penalty(), branch="release")
    project.git.tag("v1.0.1", "release")
    project.git.commit("Add a server (#11)", {"acme/server.py": "port = 80\n"})
    project.git.tag("v1.1.0")

    def found(version):
        return numbers(project.fixes(project.query("Crash when penalty_window is None", version=version)))

    assert [found(version) for version in ("1.0.0", "1.0.1", "1.1.0", None)] == [[10, 11], [11], [], [10, 11]]


def test_a_rejected_pull_request_is_left_out(project):
    project.fix_penalty()

    assert project.fixes(project.penalty_query(excluded={10})) == []


def test_a_merged_branch_is_one_change_under_its_title(project):
    project.git.branch("topic")
    project.fix_penalty("Work in progress", branch="topic")
    project.git.merge("topic", "Merge pull request #10 from someone/topic\n\nFix a penalty_window of None")

    (match,) = project.fixes(project.penalty_query())

    assert (match.number, match.title, match.signals["line"]) == (10, "Fix a penalty_window of None", 1)


def test_a_report_without_a_traceback_leads_by_what_it_names(project):
    project.edit("Fix one (#10)", "acme/sampler.py", "logits.argmax()", "logits.argmax(0)")
    project.edit("Fix two (#11)", "acme/merging.py", "tokens.filled(patches)", "tokens.filled(patches[:])")
    project.git.commit("Fix three (#12)", {"acme/io.py": "limit = 1\n", "tests/test_io.py": "def test_emoji(): ...\n"})
    project.git.commit("修复流式输出乱码 (#13)", {"acme/stream.py": "size = 2\n"})

    for body, number, signal in [
        ("I think that pick_token is to blame.", 10, "named_function"),
        ("Look in merging.py", 11, "named_file"),
        ("It happens with any emoji.", 12, "test_words"),
        ("流式输出出现乱码", 13, "subject"),
    ]:
        best = project.fixes(project.query("Wrong output", body))[0]
        assert (best.number, signal in best.signals) == (number, True)
        assert best.confidence < 0.5


def test_the_issue_templates_words_are_no_clue(project):
    project.git.commit("Fix the script (#10)", {"diagnostics.py": "verbose = True\n"})
    query = project.query("Wrong output", "Please run `python diagnostics.py` first")
    assert "named_file" in project.fixes(query)[0].signals

    form = "body:\n- attributes:\n    label: Please run `python diagnostics.py` first\n"
    project.git.commit("Add a form", {".github/ISSUE_TEMPLATE/bug.yml": form})
    project.knowledge.codebase.refresh()

    assert "named_file" not in project.fixes(query)[0].signals


def test_a_change_to_code_that_the_build_never_had_is_marked(project):
    project.git.commit("Add a cache (#10)", {"acme/cache.py": "capacity = 1024\n"})
    project.edit("Fix the cache (#11)", "acme/cache.py", "1024", "2048")
    project.fix_penalty("Fix the penalty (#12)")

    marks = {match.number: match.signals.get("newer_code", 0) for match in project.fixes(project.query("It fails"))}

    assert marks == {10: 0, 11: 1, 12: 0}


def test_the_paths_of_a_fix(project):
    sha = project.fix_penalty(date=day(2))

    assert project.search.paths(Fix(pulls=(10,)), None) == {"acme/sampler.py"}
    assert project.search.paths(Fix(commits=(sha[:10],)), None) == {"acme/sampler.py"}
    assert project.search.paths(Fix(pulls=(10,)), day(1)) is None
    assert project.search.paths(Fix(pulls=(99,)), None) is None


def test_odd_files_and_an_empty_report_do_no_harm(project):
    files = {"acme/模型 one.py": b"caf\xe9 = 1\r\n", "acme/blob.bin": b"\0\1", "acme/merging.py": None}
    project.git.commit("Odd files (#9)", files)
    project.git.commit("Nothing at all (#8)")
    project.fix_penalty()

    assert numbers(project.fixes(project.penalty_query()))[0] == 10
    assert max(match.confidence for match in project.fixes(project.query(""))) < 0.01


def test_without_git_there_is_nothing_to_find(project):
    search = project.workspace.knowledge(project.workspace.repositories.add("example/bare")).changes
    query = project.penalty_query()

    assert search.fixes(query, None) == []
    assert search.paths(Fix(pulls=(10,)), None) is None
