import random

import pytest
import requests
from packaging.version import Version

from index.code.facts import Fix
from index.wheels import simple_index
from index.wheels.http import session_for
from index.wheels.published import PublishedWheels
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


@pytest.mark.parametrize("as_json", [True, False])
def test_a_package_that_the_index_lacks_costs_one_request_and_is_no_outage(open_codebase, folder, as_json):
    with WheelIndex(folder, as_json=as_json) as index:
        codebase = open_codebase(wheels=index.url, package="other")
        assert "has no page for other" in codebase.problem
        codebase.refresh()
    assert index.requests == ["/simple/other/"]
    assert not codebase.is_unreachable


def test_a_list_of_projects_is_not_taken_for_a_broken_page(open_codebase, folder):
    with WheelIndex(folder, root="wheels") as index:
        assert not open_codebase(wheels=index.url, package="other").is_unreachable


@pytest.mark.parametrize("as_json", [True, False])
def test_the_index_tells_who_can_install_each_release(tmp_path, as_json):
    plain = build_wheel(tmp_path, "acme", "1.0", {}).name
    build_wheel(tmp_path, "acme", "1.1", {}, tag="cp312-cp312-manylinux2014_x86_64")
    build_wheel(tmp_path, "acme", "1.2", {}, tag="cp310-abi3-win_amd64")
    (tmp_path / "acme-1.3.tar.gz").touch()
    (tmp_path / "acme-1.4.tar.gz").touch()
    pythons = {plain: ">=3.10", "acme-1.3.tar.gz": ">=3.11"}
    with WheelIndex(tmp_path, as_json=as_json, pythons=pythons, yanked=["acme-1.4.tar.gz"]) as index:
        published = PublishedWheels(index.url, "acme", tmp_path / "cache")
        published.close()

    def installable(python, system):
        return [str(version) for version, offer in published.offers.items() if offer.suits(python, system)]

    assert installable("3.9.2", "linux") == []
    assert installable("3.11", "win32") == ["1.0", "1.2", "1.3"]
    assert installable("3.12.1", "linux") == ["1.0", "1.1", "1.3"]
    assert installable(None, None) == ["1.0", "1.1", "1.2", "1.3"]
    assert list(map(str, published.by_version)) == ["1.0", "1.1", "1.2"]
    assert published.has_unread_between(Version("1.2"))
    assert not published.has_unread_between(Version("1.0"), Version("1.3"))


def test_an_indexs_password_goes_to_its_own_server_alone():
    session = session_for("http://me:p%40ss@127.0.0.1:1/simple/", None)
    urls = ("http://127.0.0.1:1/files/a.whl", "http://127.0.0.1:2/files/a.whl", "http://localhost:1/files/a.whl")
    sent = [session.prepare_request(requests.Request("GET", url)).headers.get("Authorization") for url in urls]
    assert sent == ["Basic bWU6cEBzcw==", None, None]
