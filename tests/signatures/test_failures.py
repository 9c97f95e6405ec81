"""Failures without a Python traceback, errors that relay another, and failures that a program survives."""

import pytest

from signatures import parse_report


def fenced(*lines):
    return "\n".join(["```", *lines, "```"])


def traceback(error, function="serve", prefix=""):
    lines = [
        "Traceback (most recent call last):",
        f'  File "/env/site-packages/quill/api.py", line 7, in {function}',
        "    start()",
        error,
    ]
    return "\n".join(prefix + line for line in lines)


UNTYPED = [
    # Logged messages
    (
        "2025-01-02 03:04:05,678 - quill - ERROR - shard 2 is missing from the index",
        "shard 2 is missing from the index",
    ),
    ("E0102 03:04:05.678901 7 loader.cc:88] failed to load 'tagger': no config", "failed to load 'tagger': no config"),
    ("F0102 03:04:05.678901 7 pool.cc:12] pool is empty", "pool is empty"),
    ("2025-01-02 03:04:05.678901: E core/dnn.cc:33] Could not create handle", "Could not create handle"),
    (
        'time=2025-01-02T03:04:05Z level=ERROR source=a.go:4 msg="load failed" error="bad magic"',
        "load failed: bad magic",
    ),
    ('{"timestamp":"2025-01-02T03:04:05Z","level":"ERROR","message":"cannot map the cache"}', "cannot map the cache"),
    ("[01/02/2025-03:04:05] [TRT] [E] plan is invalid for this device", "plan is invalid for this device"),
    ("[2025-01-02 03:04:05] ERROR - Input is longer than the limit", "Input is longer than the limit"),
    ("2025-01-02 03:04:05,678 quill.worker 12 ERROR    Weights are corrupt", "Weights are corrupt"),
    ("error: linker `cc` not found", "linker `cc` not found"),
    ("0.01.200.300 E llama_model_load: error loading model: missing tensor 'a.b'", "missing tensor 'a.b'"),
    ("gguf_init_from_file: failed to read the header", "gguf_init_from_file: failed to read the header"),
    # Error responses
    ('{"error":{"code":500,"message":"slot \\"a\\" is busy","type":"server_error"}}', 'slot "a" is busy'),
    ('{\n  "error": {\n    "message": "prompt is too long",\n    "code": 400\n  }\n}', "prompt is too long"),
    ("{'object': 'error', 'message': 'top_k must be positive', 'code': 400}", "top_k must be positive"),
    ('{"detail":"adapter is not loaded"}', "adapter is not loaded"),
    ("Server error: 503 - [address=127.0.0.1:4000, pid=9] No slot is free", "No slot is free"),
    # Argument parsers
    ("quill serve api: error: unrecognized arguments: --fast 1", "unrecognized arguments: --fast 1"),
    (
        "cli.py: error: argument -q: invalid choice: 'x' (choose from 'a')",
        "argument -q: invalid choice: 'x' (choose from 'a')",
    ),
    ("Error: No such option: --fast Did you mean --fat?", "No such option: --fast Did you mean --fat?"),
    (
        "╭─ Error ─────────────╮\n│ Invalid value for   │\n│ '--mode': 'x'       │\n╰─────╯",
        "Invalid value for '--mode': 'x'",
    ),
    # Crashes
    ("fatal error: concurrent map writes", "concurrent map writes"),
    ("SYCL error: CHECK_TRY_ERROR(q.wait()): stop", "SYCL error: CHECK_TRY_ERROR(q.wait()): stop"),
    (
        "Native API failed. Native API returns: -5\nSYCL error: stop",
        "Native API failed. Native API returns: -5\nSYCL error: stop",
    ),
    ("/src/ggml-cpu/ops.cpp:96: fatal error\nSIGABRT: abort", "fatal error"),
    ("01-02 03:04:05.678  801  801 F DEBUG   : Abort message: 'no GPU delegate'", "no GPU delegate"),
    ("2025-01-02 03:04:05.678  801-801  DEBUG   org.quill   A  Abort message: 'no GPU delegate'", "no GPU delegate"),
    ("dyld[77]: Library not loaded: @rpath/libquill.dylib", "Library not loaded: @rpath/libquill.dylib"),
]


@pytest.mark.parametrize(("output", "message"), UNTYPED)
def test_an_error_without_a_type_is_read_whole(output, message):
    failure = parse_report(fenced(output)).failure
    assert (failure.type, failure.message, failure.is_wrapper) == (None, message, False)


@pytest.mark.parametrize(
    "message",
    [
        "Model architectures ['HeronForCausalLM'] are not supported for now",
        "Engine.__init__() got an unexpected keyword argument 'depth'",
        "module 'quill' has no attribute 'serve'",
        "cannot import name 'Pool' from 'quill.cache'",
        "No module named 'quill.cache'",
        "step() takes 2 positional arguments but 3 were given",
        "unrecognized arguments: --fast",
        "No such option: --fast",
    ],
)
def test_a_well_known_message_is_read_anywhere_and_equals_its_exception(message):
    typed = parse_report(traceback(f"ValueError: {message}")).failure
    for title, body in [
        (f"[Bug] {message} after the upgrade", ""),
        ("", f"It says {message}. Why?"),
        ("", f"`{message}`"),
    ]:
        failure = parse_report(body, title).failure
        assert (failure.message, failure.fingerprint.error_digest) == (message, typed.fingerprint.error_digest)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("It logs `ValueError('no (free) slot')` and stops.", ("ValueError", "no (free) slot")),
        ("ERROR 01-02 03:04:05 api.py:9] KeyError('gate')", ("KeyError", "'gate'")),
        ('{"error":{"message":"ValueError: bad rope","code":500}}', ("ValueError", "bad rope")),
        ("The job ends with OSError(28, 'No space left on device')", ("OSError", "No space left on device")),
        (
            "Quill.LoadException\n  HResult=0x80131500\n  Message=No provider\n  Source=Quill",
            ("Quill.LoadException", "No provider"),
        ),
    ],
)
def test_a_printed_exception_keeps_its_type(text, error):
    failure = parse_report(text).failure
    assert (failure.type, failure.message) == error


@pytest.mark.parametrize(
    "text",
    [
        fenced('raise ValueError("no slot")', 'error = KeyError("gate")', 'errors.append(OSError("full"))'),
        fenced('{"role": "user", "message": "tell me about errors"}'),
        fenced('{"image_url": {"url": "a.png", "detail": "high"}}'),
        fenced("WARNING 01-02 03:04:05 ops.py:9] No module named 'quill._C'"),
        fenced("/env/quill/a.py:8: RuntimeWarning: No version:", "No module named 'quill._version'"),
        fenced("2025-01-02 03:04:05.678901: E xla/blas.cc:15] Unable to register cuBLAS factory"),
        fenced("Train error: 2.5 pixels", "Process finished with exit code 0"),
        "Error: I get wrong answers on long prompts",
    ],
)
def test_code_warnings_and_requests_are_no_failures(text):
    assert parse_report(text).failure is None


RELAYS = [
    "RuntimeError: ffmpeg exited with code 1",
    "RuntimeError: Worker 3 failed with exit code -9",
    "Exception: Upload failed after 3 tries",
    "tenacity.RetryError: RetryError[<Future at 0x7f state=finished>]",
    "requests.exceptions.HTTPError: 500 Server Error: Internal Server Error for url: http://localhost/v1",
    "urllib.error.HTTPError: HTTP Error 403: Forbidden",
    "openai.NotFoundError: Error code: 404 - {'detail': 'Not Found'}",
    "ConnectionRefusedError: [Errno 111] Connection refused",
    "zmq.error.ZMQError: Operation not supported",
]


@pytest.mark.parametrize("relay", RELAYS)
def test_a_relay_is_a_wrapper_and_gives_way_to_the_inner_failure(relay):
    assert parse_report(fenced(traceback(relay))).failure.is_wrapper
    assert parse_report(fenced(traceback(relay), "", "KeyError: 'gate'")).failure.type == "KeyError"
    logged = "2025-01-02 03:04:05,678 - quill - ERROR - codec h265 is not built in"
    assert parse_report(fenced(logged, "stopping", traceback(relay))).failure.message == "codec h265 is not built in"


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("Process finished with exit code -1073740791 (0xC0000409)", "0xC0000409"),
        ("Error: llama runner process has terminated: exit status 0xc0000135", "0xc0000135"),
        ("quill.exe (process 12) exited with code -1073741819.", "-1073741819"),
        ("进程已结束，退出代码为 -1073741819 (0xC0000005)", "0xC0000005"),
        ("Exception code: 0xc0000005", "0xc0000005"),
        ("ERROR: Shard process was signaled to shutdown with signal 9\nError: ShardFailed", "signal 9"),
        ("zsh: illegal hardware instruction  python app.py", "illegal hardware instruction"),
    ],
)
def test_an_exit_code_or_signal_is_read_but_shows_no_cause(output, message):
    failure = parse_report(fenced(output)).failure
    assert message in failure.message
    assert failure.is_wrapper


@pytest.mark.parametrize(
    ("relay", "inner"),
    [
        ("RuntimeError: Download failed after 3 attempts: disk quota exceeded", (None, "disk quota exceeded")),
        ("RuntimeError: Gave up after 5 retries. Last error: KeyError: 'etag'", ("KeyError", "'etag'")),
        (
            "EngineDeadError: Inspect the log to find the original error: ValueError('bad rope')",
            ("ValueError", "bad rope"),
        ),
    ],
)
def test_a_relay_gives_way_to_the_failure_that_it_quotes(relay, inner):
    failure = parse_report(fenced(traceback(relay))).failure
    assert ((failure.type, failure.message), failure.is_wrapper) == (inner, False)


def test_a_clients_exception_equals_the_response_that_it_carries():
    body = "{'object': 'error', 'message': 'top_k must be positive', 'code': 400}"
    client = parse_report(traceback(f"openai.BadRequestError: Error code: 400 - {body}")).failure
    assert client.fingerprint.error_digest == parse_report(body).failure.fingerprint.error_digest


def test_errors_logged_around_a_wrapper_do_not_replace_it():
    introduction, aftermath = "ERROR: Error while streaming", "ERROR: could not flush the metrics"
    assert parse_report(fenced(introduction, traceback("EngineDeadError: gone"), "", aftermath)).failure.is_wrapper


SURVIVED = [
    fenced(traceback("KeyError: 'gate'", prefix="WARNING 01-02 03:04:05 [api.py:9] ")),
    fenced("Exception ignored in: <function Pool.__del__ at 0x7f>", traceback("KeyError: 'gate'")),
    fenced("Kernel did not build, falling back to eager mode", traceback("KeyError: 'gate'")),
    fenced(traceback("KeyError: 'gate'"), "INFO:     Application startup complete."),
]


@pytest.mark.parametrize("body", SURVIVED)
def test_a_survived_traceback_is_marked_unless_the_title_is_about_it(body):
    assert parse_report(body, "Answers are slow").failure.is_survived
    assert not parse_report(body, "KeyError at start-up").failure.is_survived
    assert parse_report(f"{body}\n{fenced(traceback('EngineDeadError: gone'))}").failure.type == "EngineDeadError"


@pytest.mark.parametrize(
    "body",
    [
        fenced(traceback("KeyError: 'gate'"), "INFO 01-02 03:04:05 [stats.py:9] Running: 0 requests"),
        fenced("WARNING 01-02 03:04:05 [api.py:9] Swap space is large", traceback("KeyError: 'gate'")),
        fenced(traceback("KeyError: 'gate'", function="<module>"), "INFO:     Application startup complete."),
        fenced(traceback("KeyError: 'gate'"), "$ quill serve --eager", "INFO:     Application startup complete."),
        fenced(traceback("KeyError: 'gate'")) + "\nThe old version:\n" + fenced("Application startup complete."),
    ],
)
def test_routine_lines_and_other_runs_do_not_show_survival(body):
    assert not parse_report(body).failure.is_survived


def recursion(calls, error):
    places = {"run": 3, "walk": 10, "visit": 20, "lookup": 30}
    frames = [f'  File "/env/site-packages/quill/tree.py", line {places[call]}, in {call}' for call in calls]
    return parse_report("\n".join(["Traceback (most recent call last):", *frames, error])).failure.fingerprint.digest


def test_the_depth_of_a_mutual_recursion_does_not_change_the_fingerprint():
    assert len({recursion(["run", *["walk", "visit"] * depth, "lookup"], "KeyError: 1") for depth in (1, 2, 9)}) == 1


def test_where_the_stack_ran_out_does_not_change_the_fingerprint():
    error = "RecursionError: maximum recursion depth exceeded"
    whole = recursion(["run", *["walk", "visit"] * 9], error)
    assert recursion([*["visit", "walk"] * 3, "lookup"], f"{error} in comparison") == whole
    assert recursion(["run", *["walk", "lookup"] * 9], error) != whole


def test_a_workers_traceback_comes_before_the_parents_that_raised_its_exception_again():
    relayed = traceback("ValueError: too many values", "call").replace("start()", "raise result")
    report = parse_report(fenced(relayed, "", traceback("ValueError: too many values", "unpack")))
    assert report.failure.frames[-1].function == "unpack"


def test_an_assertion_that_was_pasted_without_its_place_is_read():
    failure = parse_report('It stops with "ENGINE_ASSERT(count > 0 && "encode first") failed" each time.').failure
    assert failure.message == 'ENGINE_ASSERT(count > 0 && "encode first") failed'


def test_gradles_exception_only_relays_the_compilers_error():
    gradle = "> com.android.ide.common.process.ProcessException: ninja: Entering directory `/src/app'"
    report = parse_report(fenced(gradle, "", "/src/app/dot.c:12:5: error: redefinition of 'dot'"))
    assert report.failure.message == "redefinition of 'dot'"


@pytest.mark.parametrize(("command", "is_survived"), [("$ quill --version", True), ("$ quill serve", False)])
def test_what_a_program_prints_before_its_version_did_not_stop_it(command, is_survived):
    report = parse_report(fenced(command, "load_backend: failed to find the driver", "version: 41 (unknown)"))
    assert report.failure.is_survived == is_survived


def test_a_server_that_is_still_starting_has_not_failed():
    assert parse_report(fenced('response: {"error":{"code":503,"message":"Loading model"}}')).failure is None
