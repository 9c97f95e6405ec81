from index.code.source import Source, SourceCache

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
    source = Source(ENGINE)
    assert source.is_inside(8, "step")
    assert source.is_inside(11, "stop")
    assert not source.is_inside(11, "step")
    assert not source.is_inside(99, "stop")


def test_numbers_lines_as_python_does():
    source = Source(b"\xef\xbb\xbfone\r\n\x0ctwo \xe2\x80\xa8 still\rthree \xff\n")
    assert [source.line(number)[:3] for number in (1, 2, 3)] == ["one", "two", "thr"]


def test_the_cache_drops_what_was_used_longest_ago():
    cache, reads = SourceCache(max_lines=4), []
    for key in "abacab":
        cache.get(key, lambda key=key: reads.append(key) or b"one\ntwo")
    assert reads == ["a", "b", "c", "b"]
