import cProfile
import pstats
from contextlib import closing

import pytest

from index.git import commits
from index.git.command import Git, GitError
from index.git.history import History
from signatures import parse_report
from tests.support.git_repository import GitRepository, moment


def test_lists_the_default_branch_with_what_each_commit_says_and_changes(repository, codebase):
    start = repository.commit("Start", {"a.py": "one\n", "old.py": "gone\n"}, date="2024-03-01")
    repository.branch("topic")
    repository.commit("Work", {"模型 x.py": "two\n", "old.py": None}, branch="topic")
    merge = repository.merge("topic", "Merge pull request #7 from contributor/topic\n\nAdd a model")
    empty = repository.commit("Nothing (#5) (#8)", date="2024-04-01")

    history = codebase.history
    assert [(commit.sha, commit.pull) for commit in history.commits()] == [(start, None), (merge, 7), (empty, 8)]
    assert (history[merge].body.strip(), set(history[merge].paths)) == ("Add a model", {"模型 x.py", "old.py"})
    assert history.read(empty, "模型 x.py").line(1) == "two"
    assert history.read(empty, "old.py") is None
    assert "-gone" in history.diff(merge, ["old.py"])
    assert [commit.sha for commit in history.commits(moment("2024-03-15"))] == [start, merge]


def test_one_wrong_clock_does_not_hide_the_later_commits(repository, codebase):
    for date in ("2024-01-01", "2099-01-01", "2024-01-03", "2024-02-01"):
        repository.commit("Work", date=date)
    assert len(codebase.history.commits(moment("2024-01-15"))) == 3


def test_follows_a_default_branch_that_was_rewritten(repository, codebase):
    start = repository.commit("Start", {"a.py": "one\n"})
    dropped = repository.commit("Dropped", {"a.py": "two\n"})
    assert codebase.history.position(dropped) == 1

    repository.branch("main", at=start)
    kept = repository.commit("Kept", {"b.py": "three\n"})
    codebase.refresh()

    assert [commit.sha for commit in codebase.history.commits()] == [start, kept]
    assert codebase.history.read(kept, "a.py").line(1) == "one"


def test_a_checkout_is_read_from_any_folder_and_on_any_branch(repository, open_codebase, tmp_path):
    repository.commit("Start", {"acme/a.py": "one\n", "docs/index.md": ""})
    tip = repository.commit("Change", {"acme/a.py": "two\n"})
    repository.git("clone", "--quiet", ".", tmp_path / "checkout")
    repository.git("-C", tmp_path / "checkout", "switch", "--quiet", "--create", "old", "HEAD~1")

    history = open_codebase(tmp_path / "checkout" / "docs").history

    assert history.commits()[-1].sha == tip
    assert "+two" in history.diff(tip, ["acme/a.py"])


def test_a_bare_repository_names_its_own_default_branch(tmp_path, open_codebase):
    repository = GitRepository(tmp_path / "mirror.git", bare=True)
    repository.commit("Stale")
    tip = repository.commit("Current", branch="develop")
    repository.git("symbolic-ref", "HEAD", "refs/heads/develop")
    assert open_codebase(repository).history.commits()[-1].sha == tip


@pytest.mark.parametrize("name", ["--output=x", ":/Start", "main:a.py", "main\nmain", "main@{1}", ""])
def test_only_a_plain_name_is_looked_up(repository, codebase, name):
    repository.commit("Start", {"a.py": ""})
    assert codebase.history.git.find_commit("main")
    assert codebase.history.git.find_commit(name) is None


def test_a_folder_that_is_no_repository_is_named(tmp_path, open_codebase):
    for folder in (tmp_path, tmp_path / "missing"):
        with pytest.raises(GitError, match=f"{folder} is not a git repository"):
            open_codebase(folder).releases()


def test_a_partial_clone_is_named_and_nothing_is_fetched_into_it(repository, open_codebase, tmp_path):
    start = repository.commit("Start", {"a.py": "a text that no other test leaves in the cache\n"})
    repository.git("config", "uploadpack.allowFilter", "true")
    repository.git("clone", "--quiet", "--bare", "--filter=blob:none", repository.path.as_uri(), tmp_path / "partial")
    with pytest.raises(GitError, match="partial clone"):
        open_codebase(tmp_path / "partial").history.read(start, "a.py")


def test_a_checkout_names_people_by_its_mailmap_as_a_mirror_does(repository, codebase):
    repository.commit("Start", {".mailmap": "Ada Example <maintainer@example.com>\n"}, author="ada-laptop")
    assert codebase.history.trunk[0].author == "Ada Example"


def test_files_are_right_on_branches_of_branches_in_any_order_of_asking(repository, codebase):
    expected = {repository.commit("Start", {"a": "0", "b": "0"}): ("0", "0")}
    repository.branch("stable")
    expected[repository.commit("One", {"a": "1"}, branch="stable")] = ("1", "0")
    repository.branch("hotfix", at="stable")
    expected[repository.commit("Two", {"a": "2", "b": None}, branch="stable")] = ("2", "")
    expected[repository.commit("Three", {"b": "3"}, branch="hotfix")] = ("1", "3")
    for name in ("stable", "hotfix"):
        repository.tag(f"{name}-1.0", name)
    for sha in sorted(expected):
        assert tuple(codebase.history.text(sha, path) for path in "ab") == expected[sha]


def test_a_second_process_reads_the_log_only_if_it_has_changed_or_the_cache_is_damaged(
    repository, tmp_path, monkeypatch
):
    logs, read_rows = [], commits._read_rows
    monkeypatch.setattr(commits, "_read_rows", lambda *given: logs.append(given) or read_rows(*given))

    def read():
        with closing(Git(repository.path)) as git:
            return [(each.subject, each.author, each.paths) for each in History(git, tmp_path / "cache").trunk]

    repository.commit("Start", {"a.py": "1"})
    first = read()
    assert (read(), len(logs)) == (first, 1)
    [entry] = (tmp_path / "cache" / "histories").iterdir()
    entry.write_bytes(entry.read_bytes().replace(b"Start", b"Stark"))
    assert (read(), read(), len(logs)) == (first, first, 2)
    repository.commit("Go on", {"b.py": "1"})
    assert [subject for subject, _, _ in read()] == ["Start", "Go on"]


def test_dating_grows_in_step_with_a_long_release_branch(tmp_path, open_codebase):
    traceback = 'File "/env/site-packages/acme/core.py", line 2, in run\n    return 1 / 0\nZeroDivisionError: by zero'
    report = parse_report(f"acme==1.0.0\n\nTraceback (most recent call last):\n  {traceback}", "", "acme")

    def calls(length):
        history = GitRepository(tmp_path / str(length))
        start = history.commit("Start", {"acme/__init__.py": "", "acme/core.py": "def run():\n    return 1 / 0\n"})
        history.tag("v1.0.0")
        header = "commit refs/heads/stable\ncommitter dev <dev@example.com> 1710000000 +0000\ndata 0\n"
        commits = (f"{header}M 644 inline acme/part{at % 20}.py\ndata 4\n{at:04}\n" for at in range(length))
        history.git(
            "fast-import", "--quiet", stdin=f"reset refs/heads/stable\nfrom {start}\n{''.join(commits)}".encode()
        )
        history.git("tag", "v1.1.0", "stable")
        codebase = open_codebase(history, package="acme")
        with cProfile.Profile() as profile:
            assert codebase.identify(report).agreement == "agrees"
        return pstats.Stats(profile).total_calls

    assert calls(1000) < 12 * calls(100)


def test_a_table_of_numbers_is_searched_without_being_kept(repository, codebase, monkeypatch):
    table = "static char kernel_image[] = {\n" + "0xff, 0x1b, 0x00,\n" * 5000 + "0xab }; // last bytes"
    sha = repository.commit("Start", {"image.cc": table})
    files = codebase.history.files(sha)
    reads, find_blob = [], codebase.history.git.find_blob
    monkeypatch.setattr(codebase.history.git, "find_blob", lambda blob: reads.append(blob) or find_blob(blob))
    answers = [bool(codebase.history.blobs.search(files, text).paths) for text in ("kernel_image", "last bytes", "no")]
    assert (answers, len(reads)) == ([True, True, False], 1)
    assert codebase.history.blobs.search(files, "0x1b, 0x00").paths == ["image.cc"]
