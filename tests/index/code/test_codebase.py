import subprocess
from concurrent.futures import ThreadPoolExecutor

from index.code.facts import Build, Fix
from index.git import reader
from signatures import parse_report
from tests.support.tracebacks import package_files, traceback_in


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_refresh_notices_new_commits_and_tags(repository, codebase):
    assert codebase.releases() == []

    repository.commit("Start", package_files())
    repository.tag("v1.0.0")
    codebase.refresh()
    assert (codebase.package, codebase.status(Fix(pulls=(12,))).merged) == ("acme", False)

    fix = repository.commit("Mend (#12)", package_files(engine=1))
    repository.tag("v1.1.0")
    repository.git("gc", "--quiet")
    codebase.refresh()
    assert codebase.status(Fix(commits=(fix[:7],))).first_release == "1.1.0"
    assert codebase.identify(parse_report(traceback_in(package_files(engine=1)))).releases == ("1.1.0",)


def test_changes_lacking_start_after_the_oldest_code_that_a_build_can_be(repository, codebase):
    repository.commit("Start")
    repository.branch("release")
    repository.commit("Release", branch="release")
    repository.tag("v1.0.0", "release")
    later = [repository.commit("Work") for _ in range(3)]

    def lacking(build):
        return [commit.sha for commit in codebase.changes_lacking(build)]

    assert lacking(codebase.build_of("1.0.0")) == later
    assert lacking(Build(commits=(later[0], later[2]))) == later[1:]
    assert len(lacking(Build())) == 4


def test_threads_may_share_it_and_the_repository_is_never_written_to(repository, codebase):
    for imports in range(8):
        repository.commit(f"Change (#{imports + 1})", package_files(engine=imports))
        repository.tag(f"v1.{imports}.0")
    before = snapshot(repository.path)

    def diagnose(imports):
        codebase.refresh()
        build = codebase.identify(parse_report(traceback_in(package_files(engine=imports))))
        return build.releases, codebase.contains(Fix(pulls=(5,)), build).answer

    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(diagnose, range(8)))

    assert found == [((f"1.{imports}.0",), "contains" if imports >= 4 else "lacks") for imports in range(8)]
    assert snapshot(repository.path) == before


def test_many_open_repositories_share_a_few_git_processes(repository, open_codebase, monkeypatch):
    sha = repository.commit("Start", package_files())
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **options: started.append(popen(*a, **options)) or started[-1])
    monkeypatch.setattr(reader, "MAX_RUNNING", 2)
    histories = [open_codebase(repository).history for _ in range(5)]

    with ThreadPoolExecutor(5) as pool:
        found = set(pool.map(lambda history: history.find(sha[:8]).sha, histories * 6))
    histories[0].find(sha)

    assert found == {sha}
    assert sum(process.poll() is None for process in started) <= 2
