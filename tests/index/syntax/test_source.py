import pytest

from index.syntax.source import SourceCache, SourceFile

ENGINE = b'''\
class Engine:
    def step(
        self,
    ):
        help = """
text at the margin
"""
        return run(help)

    async def stop(self):
        halt()
'''


def test_knows_which_function_a_line_is_in():
    source = SourceFile(ENGINE)
    assert source.is_inside(8, "step")
    assert source.is_inside(11, "stop")
    assert not source.is_inside(11, "step")
    assert not source.is_inside(99, "stop")


def test_numbers_lines_as_python_does():
    source = SourceFile(b"\xef\xbb\xbfone\r\n\x0ctwo \xe2\x80\xa8 still\rthree \xff\n")
    assert [source.line(number)[:3] for number in (1, 2, 3)] == ["one", "two", "thr"]


@pytest.mark.parametrize(("is_shared", "expected_reads"), [(True, "abcd"), (False, "abcda")])
def test_the_cache_is_bounded_in_bytes_and_counts_a_shared_line_once(is_shared, expected_reads):
    cache, reads = SourceCache(max_bytes=25_000), []
    for key in "abacda":
        content = ("x" if is_shared else key).encode() * 10_000
        assert cache.get(key, lambda key=key, content=content: reads.append(key) or content).line(1) == content.decode()
    assert "".join(reads) == expected_reads
