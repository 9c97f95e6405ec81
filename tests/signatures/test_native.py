import pytest

from signatures import parse_report


def read(log, package="quill"):
    return parse_report(f"```\n{log}\n```", package=package)


@pytest.mark.parametrize(
    ("log", "file", "line"),
    [
        ("/src/quill/graph.c:41: QUILL_ASSERT(n > 0) failed\n./q(+0x1a)[0x7f01]\n./q(+0x2b)[0x7f02]", "graph.c", 41),
        ("....QUILL_ASSERT: C:\\src\\graph.c:41: n > 0", "graph.c", 41),
        ("quill: graph.cpp:41: void grow(int): Assertion `n > 0' failed.", "graph.cpp", 41),
        ("Assertion failed: (n > 0), function grow, file graph.cpp, line 41.", "graph.cpp", 41),
        ("src/graph.cpp:41: the graph is full", "graph.cpp", 41),
        ("CUDA error: out of memory\n  in function grow at pool.cu:41\ncheck.cu:7: CUDA error", "pool.cu", 41),
        ("CUDA error 2 at pool.cu:41: out of memory", "pool.cu", 41),
        ("RuntimeError: call.cc:9 q::Call() failure 2 ; file=/src/pool.cc ; line=41 ; expr=f()", "pool.cc", 41),
        ("F0102 10:11:12.123456  77 graph.cc:41] Check failed: n > 0 (0 vs. 0)", "graph.cc", 41),
        ("thread 'main' panicked at src/graph.rs:41:9:\nthe graph is full", "graph.rs", 41),
        ("  what():  /src/graph.h:41 void quill::Graph::Grow(int) n > 0 was false.", "graph.h", 41),
        ("/src/graph.cc:41 quill::Graph::Grow(int) the graph is full", "graph.cc", 41),
        ("[E:quill:, run.cc:7 Run] Exception during initialization: D:\\a\\graph.cc:41 q::Grow full", "graph.cc", 41),
        ("RuntimeError: full\nException raised from grow at ../src/graph.cpp:41 (most recent):", "graph.cpp", 41),
        ('  File "a.py", line 1, in <module>\nValueError: graph.cc:41 full', "graph.cc", 41),
    ],
)
def test_a_failure_carries_the_place_that_it_names(log, file, line):
    site = read(log).failure.sites[0]
    assert (site.file.rpartition("/")[2], site.line, site.language) == (file, line, "native")


@pytest.mark.parametrize(
    "log",
    [
        "[E:quill:, run.cc:7 Run] Non-zero status code returned while running Add node.",
        "RuntimeError: see https://example.org/blob/main/graph.cc:41",
    ],
)
def test_a_logger_or_a_link_is_not_the_place(log):
    assert read(log).failure.sites == ()


@pytest.mark.parametrize("log", ["src/graph.c:41: warning: unused variable", "src/graph.c:41: int n = grow(1);"])
def test_a_warning_or_a_search_result_is_no_failure(log):
    assert read(log).failure is None


@pytest.mark.parametrize(
    ("banner", "version", "commit"),
    [
        ("version: 4514 (a1b2c3d)", "b4514", "a1b2c3d"),
        ("main: build = 12 (1234567)", "b12", "1234567"),
        ("build: 4514 (unknown) with cc 13.2.0", "b4514", None),
        ("version: 1 (a1b2c3d)", None, "a1b2c3d"),
        ('{"level":"INFO","msg":"build info","build":4514,"commit":"a1b2c3d"}', "b4514", "a1b2c3d"),
    ],
)
def test_a_build_is_read_from_its_banner(banner, version, commit):
    found = read(banner).environment.packages["quill"]
    assert (found.version, found.commit) == (version, commit)


def test_the_banner_of_an_engine_inside_is_not_the_project_s_version():
    assert read("quill version: 1.4.0\nbuild: 4514 (a1b2c3d)").environment.packages["quill"].version == "1.4.0"
    assert "ollama" not in read("build: 4514 (a1b2c3d)", "ollama").environment.packages
