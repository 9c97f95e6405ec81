import pytest

from bot.render.evidence import in_english, told
from index.code.facts import Fix
from signatures import parse_report
from tests.support.git_repository import moment
from tests.support.tracebacks import package_files, traceback_in

OLD = package_files()
BETWEEN = package_files(engine=4)
NEW = package_files(engine=4, worker=4, model=4)


@pytest.fixture(autouse=True)
def commits(repository):
    """1.0.0 and 1.0.1 share their code; two commits later, 1.1.0 has moved most lines."""
    made = {}
    for name, files in (("1.0.0", OLD), ("1.0.1", OLD), ("first", BETWEEN), ("last", BETWEEN), ("1.1.0", NEW)):
        version = name if "." in name else "1.0.1"
        made[name] = repository.commit(f"Make {name}", files | {"acme/version.py": f"__version__ = '{version}'\n"})
        if "." in name:
            repository.tag(f"v{name}")
    return made


def identify(codebase, traceback, stated=None, when=None):
    text = f"acme=={stated}\n\n{traceback}" if stated else traceback
    return codebase.identify(parse_report(text, package="acme"), when)


def test_a_traceback_alone_names_its_releases_and_commits(codebase, commits):
    build = identify(codebase, traceback_in(OLD))

    assert (build.agreement, build.releases) == ("traceback-only", ("1.0.0", "1.0.1"))
    assert build.commits == (commits["1.0.0"], commits["1.0.1"])
    assert (build.frames_matched, build.frames_checked) == (4, 4)
    assert build.folder == "/env/lib/python3.11/site-packages/acme"
    assert in_english(build.evidence) == ["All 4 frames in the package fit 1.0.0 and 1.0.1."]
    assert told(build.evidence[0]).text("zh") == "包内全部 4 个栈帧与 1.0.0、1.0.1 的代码吻合。"


def test_a_checkout_from_between_releases_has_commits_only(codebase, commits):
    build = identify(codebase, traceback_in(BETWEEN, folder="/build/my-copy"))
    assert (build.releases, build.commits) == ((), (commits["first"], commits["last"]))


@pytest.mark.parametrize(
    "traceback",
    [
        traceback_in(NEW, folder="C:/Python311/Lib/site-packages").replace("/", "\\"),
        traceback_in(NEW, with_source=False),
        traceback_in(NEW).replace("run_api_step(", "run_api_step(  ").replace("\n", "\r\n"),
        traceback_in(NEW).replace("run_api_step(", "run_a[rank1] pi"),
    ],
    ids=["windows", "no source", "whitespace", "one frame garbled"],
)
def test_tracebacks_as_they_are_pasted(codebase, traceback):
    assert identify(codebase, traceback).releases == ("1.1.0",)


def test_a_package_that_moved_is_dated_on_both_sides_of_the_move(repository, codebase):
    moved = package_files("src/", api=2)
    repository.commit("Use a src layout", dict.fromkeys([*NEW, "acme/version.py"]) | moved)
    repository.tag("v2.0.0")

    assert identify(codebase, traceback_in(moved)).releases == ("2.0.0",)
    assert identify(codebase, traceback_in(NEW)).releases == ("1.1.0",)
    assert codebase.repository_path(parse_report(traceback_in(NEW)).failure.frames[-1]) == "src/acme/model.py"


def test_the_stated_version_narrows_what_fits(codebase):
    build = identify(codebase, traceback_in(OLD), "1.0.1")
    assert (build.agreement, build.releases, build.commits) == ("agrees", ("1.0.1",), None)
    assert build.traceback_releases == ("1.0.0", "1.0.1")


def test_a_source_build_that_prints_the_last_release_is_no_contradiction(codebase, commits):
    build = identify(codebase, traceback_in(BETWEEN), "1.0.1")
    assert (build.agreement, build.releases, build.commits) == ("agrees", (), (commits["first"], commits["last"]))


def test_the_traceback_outranks_the_stated_version(codebase):
    build = identify(codebase, traceback_in(OLD), "1.1.0")
    assert (build.agreement, build.stated, build.releases) == ("contradicts", "1.1.0", ("1.0.0", "1.0.1"))
    assert in_english(build.evidence)[-1] == "3 frames do not fit 1.1.0, such as line 6 of `acme/model.py`."


def test_one_frame_is_too_little_to_contradict(codebase, commits):
    build = identify(codebase, traceback_in(OLD, modules=["model"]), "1.1.0")
    assert build.agreement == "unknown"
    assert codebase.contains(Fix(commits=(commits["1.1.0"],)), build).answer == "unknown"


def test_one_locally_edited_file_does_not_unseat_the_stated_version(codebase):
    build = identify(codebase, traceback_in(package_files(api=1)), "1.0.0")
    assert (build.agreement, build.releases, build.frames_matched) == ("agrees", ("1.0.0",), 3)


def test_a_long_traceback_that_fits_nothing_is_a_patched_copy(codebase, commits):
    build = identify(codebase, traceback_in(package_files(api=1, engine=1, worker=1)), "1.0.0")
    assert (build.agreement, build.releases) == ("patched", ())
    assert "fork" in in_english(build.evidence)[-1]
    assert codebase.contains(Fix(commits=(commits["1.1.0"],)), build).answer == "unknown"


def test_a_process_that_outlived_an_upgrade_runs_the_old_code(codebase):
    build = identify(codebase, traceback_in(OLD, on_disk=NEW), "1.1.0")
    assert (build.agreement, build.needs_restart, build.releases) == ("contradicts", True, ("1.0.0", "1.0.1"))
    assert "started before" in in_english(build.evidence)[-1]


def test_a_release_may_name_itself_after_the_commit_before_its_tag(codebase, commits):
    build = identify(codebase, traceback_in(NEW), f"1.0.0.dev3+g{commits['last'][:9]}")
    assert (build.agreement, build.releases) == ("agrees", ("1.1.0",))


def test_a_well_named_development_build_stands_for_its_commit_alone(codebase, commits):
    build = identify(codebase, traceback_in(NEW), f"1.0.2.dev2+g{commits['last'][:9]}")
    assert (build.agreement, build.releases) == ("contradicts", ("1.1.0",))


def test_a_release_newer_than_the_clone_is_not_taken_for_an_older_one(codebase):
    build = identify(codebase, traceback_in(NEW), "1.2.0")
    assert (build.agreement, build.releases, build.commits) == ("stated-only", (), None)


def test_a_moment_hides_later_code(repository, codebase):
    repository.commit("Later", {"README.md": "Acme"}, date="2024-06-01")
    repository.tag("v1.1.1")
    assert identify(codebase, traceback_in(NEW)).releases == ("1.1.0", "1.1.1")
    assert identify(codebase, traceback_in(NEW), when=moment("2024-05-01")).releases == ("1.1.0",)


def test_only_commits_that_really_fit_are_asked_about_a_fix(repository, codebase):
    shifted = package_files(api=3, engine=4, worker=4, model=4)
    fix = repository.commit("Mend (#12)", shifted)
    revert = repository.revert(fix)

    build = identify(codebase, traceback_in(NEW))

    assert build.commits[1] == revert
    assert codebase.contains(Fix(pulls=(12,)), build).answer == "lacks"


def test_a_report_with_nothing_in_it_is_an_unknown_build(codebase):
    build = identify(codebase, "It is slow.")
    assert (build.agreement, build.releases, build.commits) == ("unknown", (), None)


def test_a_shallow_clone_does_not_pass_off_missing_history_as_a_fork(repository, open_codebase, tmp_path):
    repository.git("clone", "--quiet", "--bare", "--depth=1", repository.path.as_uri(), tmp_path / "shallow")
    codebase = open_codebase(tmp_path / "shallow")

    older, newest = (identify(codebase, traceback_in(files)) for files in (OLD, NEW))

    assert older.agreement == "unknown"
    assert "shallow" in in_english(older.evidence)[-1]
    assert newest.incomplete  # Older commits, which are missing, may fit as well.
    assert not identify(codebase, traceback_in(NEW), "1.1.0").incomplete
