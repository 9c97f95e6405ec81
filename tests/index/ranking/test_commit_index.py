"""What the search keeps in memory and on disk, and that losing it changes no answer."""

from concurrent.futures import ThreadPoolExecutor

from cachetools import LRUCache

from index.ranking import commit_index


def test_diffs_are_read_once_and_again_if_the_cache_is_damaged(project, monkeypatch):
    project.fix_penalty()
    query = project.penalty_query()
    expected = project.fixes(query)
    reads, read_changes = [], commit_index.read_changes
    monkeypatch.setattr(commit_index, "read_changes", lambda *given: reads.append(given) or read_changes(*given))
    assert (project.reopened().fixes(query, None), len(reads)) == (expected, 0)

    (project.cache / "changes.sqlite").write_bytes(b"not a database" * 100)

    for _ in range(2):
        assert (project.reopened().fixes(query, None), len(reads)) == (expected, 1)


def test_after_reading_ahead_the_first_search_reads_no_diff(project, monkeypatch):
    project.fix_penalty()
    query = project.penalty_query()
    project.search.read_ahead()
    monkeypatch.delattr(commit_index, "read_changes")
    assert project.reopened().fixes(query, None)[0].number == 10


def test_a_rewritten_branch_is_read_again(project):
    project.fix_penalty()
    assert "line" in project.fixes(project.penalty_query())[0].signals

    project.git.branch("main", "v1.0.0")
    project.git.commit("Add a server (#11)", {"acme/server.py": "port = 80\n"})
    (match,) = project.fixes(project.penalty_query())

    assert (match.number, "line" in match.signals) == (11, False)


def test_many_repositories_and_threads_share_one_budget(project, monkeypatch):
    project.fix_penalty()
    query = project.penalty_query()
    monkeypatch.setattr(commit_index, "IN_MEMORY", roomy := LRUCache(2**30, commit_index.IN_MEMORY.getsizeof))
    expected = project.fixes(query)
    monkeypatch.setattr(commit_index, "IN_MEMORY", tight := LRUCache(3 * roomy.currsize, roomy.getsizeof))
    searches = [project.reopened() for _ in range(8)]

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda each: each.fixes(query, None), searches * 2))

    assert answers == [expected] * 16
    assert tight.currsize == 3 * roomy.currsize > 0
