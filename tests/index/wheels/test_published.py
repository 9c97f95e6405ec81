"""Dating and fix checks against wheels."""

import pytest

from bot.render.evidence import in_english
from index.code.facts import Fix
from index.syntax.source import MAX_FILE_BYTES
from index.wheels.archive import WheelError
from index.wheels.published import MAX_WHEELS_PER_QUESTION
from signatures import parse_report
from tests.support.git_repository import moment
from tests.support.tracebacks import package_files, traceback_in
from tests.support.wheels import build_wheel

OLD, NEW = package_files(), package_files(engine=4, model=4)
FIX = Fix(version="1.0.1")


@pytest.fixture
def folder(tmp_path):
    build_wheel(tmp_path / "wheels", "acme", "1.0.0", OLD, date="2024-01-01")
    build_wheel(tmp_path / "wheels", "acme", "1.0.1", NEW, date="2024-02-01")
    return tmp_path / "wheels"


def identify(codebase, files, stated=""):
    return codebase.identify(parse_report(f"{stated}\n\n{traceback_in(files)}", package="acme"))


def test_wheels_alone_date_a_traceback_and_contradict_a_version(open_codebase, folder):
    codebase = open_codebase(wheels=folder)
    build = identify(codebase, OLD, "acme==1.0.1")
    found = codebase.contains(FIX, build)

    assert (codebase.package, build.agreement, build.releases) == ("acme", "contradicts", ("1.0.0",))
    assert (found.answer, found.recommended) == ("lacks", "1.0.1")


def test_a_version_with_no_wheel_here_is_not_contradicted(open_codebase, folder):
    assert identify(open_codebase(wheels=folder), OLD, "acme==0.9.0").agreement == "stated-only"


def test_wheels_are_dated_by_their_files_and_new_ones_are_noticed(open_codebase, folder):
    codebase = open_codebase(wheels=folder)
    assert [release.version for release in codebase.releases(moment("2024-01-15"))] == ["1.0.0"]

    build_wheel(folder, "acme", "1.0.2+cu118", NEW)
    build_wheel(folder, "acme", "1.0.2+cu121", NEW)
    codebase.refresh()
    assert identify(codebase, NEW).releases == ("1.0.1", "1.0.2")


def test_an_untagged_nightly_is_judged_by_the_lines_of_the_fix(repository, open_codebase, tmp_path):
    repository.commit("Start", package_files("src/"), date="2024-05-01")
    repository.commit("Mend (#12)", package_files("src/", engine=4, model=4), date="2024-05-22")
    for day, files in (("21", OLD), ("22", OLD), ("23", NEW), ("24", NEW)):
        build_wheel(tmp_path / "nightly", "acme", f"2.1.0b202405{day}", files, date=f"2024-05-{day}")
    codebase, fix = open_codebase(repository, tmp_path / "nightly"), Fix(pulls=(12,))

    found = [codebase.contains(fix, codebase.build_of(f"2.1.0b202405{day}")) for day in ("22", "24")]

    assert [one.answer for one in found] == ["lacks", "contains"]
    assert (codebase.status(fix).first_release, codebase.status(fix).source) == ("2.1.0b20240523", "wheels")


@pytest.mark.parametrize("damage", ["cut off", "huge file"])
def test_a_wheel_that_cannot_be_read_leaves_the_answer_open(open_codebase, folder, damage):
    wheel = build_wheel(folder, "acme", "1.0.1", OLD | {"acme/model.py": "#" * (MAX_FILE_BYTES + 1)})
    if damage == "cut off":
        wheel.write_bytes(wheel.read_bytes()[:200])
    codebase = open_codebase(wheels=folder)

    build = identify(codebase, OLD)

    assert codebase.contains(FIX, build).answer == "unknown"
    assert "The wheel could not be read for 1.0.1." in in_english(build.evidence)
    assert identify(codebase, OLD, "acme==1.0.1").agreement == "stated-only"


def test_wheels_that_were_not_compared_leave_the_answer_open(open_codebase, tmp_path):
    for number in range(MAX_WHEELS_PER_QUESTION + 2):
        build_wheel(tmp_path / "many", "acme", f"1.0.{number}", OLD)
    codebase = open_codebase(wheels=tmp_path / "many")

    assert codebase.contains(FIX, identify(codebase, OLD)).answer == "unknown"
    assert codebase.contains(FIX, identify(codebase, OLD, "acme==1.0.0")).answer == "lacks"


def test_a_wrong_folder_is_named(open_codebase, folder):
    with pytest.raises(WheelError, match="missing is not a folder of wheels"):
        open_codebase(wheels=folder / "missing").releases()
    build_wheel(folder, "other", "1.0", {})
    with pytest.raises(WheelError, match="wheels of acme, other: choose one with --package"):
        open_codebase(wheels=folder).releases()


def test_a_nightly_in_which_the_fix_was_rewritten_is_judged_by_the_commit_with_its_files(
    repository, open_codebase, tmp_path
):
    sizes = {"1": "count() - 1", "2": "count()", "3": "measure()", "4": "guess()"}
    files = {day: {"acme/__init__.py": "", "acme/engine.py": f"size = {size}\n"} for day, size in sizes.items()}
    for day, subject in (("1", "Start"), ("2", "Mend (#12)"), ("3", "Refactor")):
        repository.commit(subject, files[day])
    for day in sizes:
        build_wheel(tmp_path / "nightly", "acme", f"2.0.dev{day}", files[day])
    codebase = open_codebase(repository, tmp_path / "nightly")

    answers = [codebase.contains(Fix(pulls=(12,)), codebase.build_of(f"2.0.dev{day}")).answer for day in sizes]

    assert answers == ["lacks", "contains", "contains", "unknown"]


def test_a_wheel_is_complained_of_once_and_read_when_it_is_whole(open_codebase, tmp_path, caplog):
    build_wheel(tmp_path / "wheels", "acme", "1.0.0", OLD).write_bytes(b"PK")
    codebase = open_codebase(wheels=tmp_path / "wheels")
    for _ in range(2):
        assert identify(codebase, OLD).releases == ()
        codebase.refresh()
    assert caplog.text.count("is corrupt") == 1

    build_wheel(tmp_path / "wheels", "acme", "1.0.0", OLD)
    codebase.refresh()
    assert identify(codebase, OLD).releases == ("1.0.0",)
