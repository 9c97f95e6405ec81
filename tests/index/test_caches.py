import os

from index.caches import FileCache, SqliteCache


def test_drops_the_least_recently_used_to_stay_under_its_limit(tmp_path):
    cache = FileCache(tmp_path, max_bytes=33)
    for age, key in enumerate(["../used", "unused"]):
        cache.put(key, b"0123456789")
        os.utime(cache.path(key), (age, age))
    cache.get("../used")

    cache.put("new", b"0123456789")

    assert [key for key in ("../used", "unused", "new") if cache.get(key)] == ["../used", "new"]
    assert len(list(tmp_path.iterdir())) == 2


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    cache = FileCache(tmp_path / "file" / "cache", max_bytes=100)
    cache.put("key", b"content")
    assert cache.get("key") is None


def test_a_table_drops_its_oldest_entries_and_stops_growing(tmp_path):
    cache = SqliteCache(tmp_path / "cache.sqlite", "maker", max_bytes=100_000)
    keys = [str(number) for number in range(100)]
    for key in keys:
        cache.put({key: bytes(5000)})
    kept = cache.get(keys)
    assert ("0" in kept, "99" in kept) == (False, True)
    assert (tmp_path / "cache.sqlite").stat().st_size < 120_000
