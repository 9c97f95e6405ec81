"""A damaged cache is read again, and a page of links is read by URL and only as far as is allowed."""

from contextlib import closing

import pytest

from index.wheels.archive import WheelError
from index.wheels.simple_index import SimpleIndex
from tests.support.wheels import WheelIndex, build_wheel


def read(index, cache, may_reach=None):
    with closing(SimpleIndex(index.url, cache, may_reach)) as opened:
        [wheel] = opened.wheels("hub")
        return "hub/a.py" in opened.listing(wheel) and opened.read(wheel, "hub/a.py")


@pytest.fixture
def wheel(tmp_path):
    return build_wheel(tmp_path / "wheels", "hub", "1.0+cpu", {"hub/a.py": "A = 1"})


@pytest.mark.parametrize("ranges", ["all", "none"])
@pytest.mark.parametrize("content", [b"", b"\0" * 50])
def test_a_damaged_cache_is_filled_again(tmp_path, wheel, ranges, content):
    with WheelIndex(wheel.parent, ranges=ranges) as index:
        read(index, tmp_path / "cache")
        for file in (tmp_path / "cache").iterdir():
            file.write_bytes(content)
        assert read(index, tmp_path / "cache") == b"A = 1"


def test_a_link_is_read_by_its_url(tmp_path, wheel):
    with WheelIndex(wheel.parent) as index:
        index.page = lambda _: ("text/html", f'<a href="/files/{wheel.name}">cpu/hub-1.0%2Bc..&gt;</a>')
        assert read(index, tmp_path / "cache") == b"A = 1"


def test_a_dependencys_index_cannot_send_us_to_another_host(tmp_path, wheel):
    with WheelIndex(wheel.parent) as index:
        elsewhere = index.url.replace("127.0.0.1", "localhost").removesuffix("simple/")
        index.page = lambda _: ("text/html", f'<a href="{elsewhere}files/{wheel.name}">{wheel.name}</a>')
        with pytest.raises(WheelError, match="FIXTRAIL_ALLOWED_HOSTS"):
            read(index, tmp_path / "cache", lambda _: False)
        assert not any(path.endswith(".whl") for path in index.requests)
        assert read(index, tmp_path / "cache", lambda host: host == "localhost") == b"A = 1"
