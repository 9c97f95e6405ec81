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


@pytest.mark.parametrize(
    ("log", "message"),
    [
        ("flag provided but not defined: -ctx", "flag provided but not defined: -ctx"),
        ("./quill: unrecognized option '--ctx'", "unrecognized option '--ctx'"),
        ("The following argument was not expected: --ctx", "The following argument was not expected: --ctx"),
        ("Error: Bad config\n\nCaused by:\n    unknown variant `new`", "unknown variant `new`"),
        ("Error: Bad config\n\nCaused by:\n    0: cannot read\n    1: no such file", "no such file"),
        (
            "Unable to load any of {libq.so.9, libq.so}\nAborted (core dumped)",
            "Unable to load any of {libq.so.9, libq.so}",
        ),
    ],
)
def test_refusals_of_native_programs(log, message):
    assert read(log).failure.message == message


@pytest.mark.parametrize(
    ("text", "installed", "good"),
    [
        ("### Name and Version\n\nb4514", "b4514", None),
        ("It worked in b4400. I'm on build b4514 now.", "b4514", "b4400"),
        ("Fine with quill 1.0.3, broken with 1.1.0.", "1.1.0", "1.0.3"),
        ("I unpacked quill-b4514-bin-win-x64.zip.", "b4514", None),
        ("docker run ghcr.io/acme/quill:server-cuda-b4514", "b4514", None),
        ("quill 1.2.0 fails on a board called b5500.", "1.2.0", None),
        ("```\ncommit b4514 of my notes\n```", None, None),
        ("AttributeError: `size` was removed in the quill 2.0 release.", None, None),
    ],
)
def test_builds_and_versions_in_words_and_names(text, installed, good):
    environment = parse_report(text, package="quill").environment
    found = environment.packages.get("quill")
    assert (found and found.version, environment.last_good.get("quill")) == (installed, good)


@pytest.mark.parametrize(
    ("log", "install"),
    [
        ("$ cmake -B build\n$ ./build/bin/quill", "checkout"),
        ("$ docker run ghcr.io/acme/quill.cpp:server", "image"),
        ("build: 4514 (a1b2c3d) with cc 13.2.0", None),
    ],
)
def test_how_a_native_program_was_installed(log, install):
    assert read(log, "quill.cpp").environment.install == install


@pytest.mark.parametrize(
    "aside",
    [
        "NVCC_ERROR = nvcc fatal   : Unknown option '-Wshadow'",
        "[E:quill:Default, driver.cc:39 Run] Running tests in parallel",
        "src/graph_test.cc:12: Skipped",
    ],
)
def test_a_probe_or_a_progress_line_is_not_the_failure(aside):
    assert read(f"{aside}\nsrc/graph.cc:41:2: error: expected a name").failure.message == "expected a name"
