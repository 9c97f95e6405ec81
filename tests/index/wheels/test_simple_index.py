import random

import pytest

from index.code.facts import Fix
from index.wheels import simple_index
from signatures import parse_report
from tests.support.git_repository import moment
from tests.support.tracebacks import package_files, traceback_in
from tests.support.wheels import WheelIndex, build_wheel

BINARY = {"acme/_kernels.so": random.Random(0).randbytes(2_000_000)}
REPORT = parse_report(traceback_in(package_files(engine=1)), package="acme")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    for number in range(3):
        build_wheel(folder, "acme", f"1.0.{number}", package_files(engine=number) | BINARY)
    return folder


@pytest.mark.parametrize("ranges", ["all", "no-suffix"])
@pytest.mark.parametrize("as_json", [True, False])
def test_reads_kilobytes_of_large_wheels_and_only_once(open_codebase, folder, ranges, as_json):
    with WheelIndex(folder, ranges=ranges, as_json=as_json) as index:
        assert open_codebase(wheels=index.url, package="acme").identify(REPORT).releases == ("1.0.1",)
        assert index.bytes_sent < 250_000

        index.requests.clear()
        assert open_codebase(wheels=f"{index.url}acme/").identify(REPORT).releases == ("1.0.1",)
        assert index.requests == ["/simple/acme/"]


def test_downloads_whole_wheels_where_ranges_are_refused(open_codebase, folder):
    with WheelIndex(folder, ranges="none") as index:
        assert open_codebase(wheels=index.url, package="acme").identify(REPORT).releases == ("1.0.1",)


@pytest.mark.parametrize("limit", ["MAX_DOWNLOAD_BYTES", "MAX_DOWNLOAD_BYTES_PER_HOUR"])
def test_downloads_are_bounded(open_codebase, folder, monkeypatch, limit):
    monkeypatch.setattr(simple_index, limit, 1_000_000)
    with WheelIndex(folder, ranges="none") as index:
        codebase = open_codebase(wheels=index.url, package="acme")
        assert codebase.contains(Fix(version="1.0.2"), codebase.identify(REPORT)).answer == "unknown"


def test_a_yanked_release_is_never_recommended(open_codebase, folder):
    with WheelIndex(folder, yanked=["acme-1.0.1-py3-none-any.whl"]) as index:
        codebase = open_codebase(wheels=index.url, package="acme")
        found = codebase.contains(Fix(version="1.0.1"), codebase.build_of("1.0.0"))
    assert (found.first_release, found.recommended) == ("1.0.1", "1.0.2")


def test_upload_times_date_the_releases(open_codebase, folder):
    uploaded = {f"acme-1.0.{number}-py3-none-any.whl": f"2024-0{number + 1}-01" for number in range(3)}
    with WheelIndex(folder, uploaded=uploaded) as index:
        releases = open_codebase(wheels=index.url, package="acme").releases(moment("2024-02-15"))
    assert [release.version for release in releases] == ["1.0.0", "1.0.1"]


def test_an_unreachable_index_is_named_without_its_password(open_codebase, folder):
    with WheelIndex(folder) as index:
        pass
    codebase = open_codebase(wheels=index.url.replace("//", "//maintainer:secret@"), package="acme")

    assert codebase.contains(Fix(version="1.0.1"), codebase.build_of("1.0.0")).answer == "unknown"
    assert codebase.problem == f"cannot reach {index.url}"


def test_an_index_without_the_package_says_so(open_codebase, folder):
    with WheelIndex(folder) as index:
        assert "has no page for other" in open_codebase(wheels=index.url, package="other").problem
