"""One bug has one fingerprint, wherever it ran and however it was pasted; another bug has another."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from signatures import parse_report
from signatures.fingerprint.message import mask_message
from tests.signatures import damage

CALLS = (
    ("quill/api.py", "generate", "return self.engine.step(batch)"),
    ("quill/engine/loop.py", "step", 'out = model(batch["ids"], **extra)'),
    ("quill/layers/__init__.py", "__call__", "q = q.view(n, -1, width) if n < limit else q"),
)
STACK = ("quill/api.py:generate", "quill/engine/loop.py:step", "quill/layers/__init__.py:__call__")
SITE = "/srv/env/lib/python3.11/site-packages/"
ROOTS = (
    SITE,
    "/usr/local/lib/python3.9/dist-packages/",
    "C:\\Users\\reporter\\My Env\\Lib\\site-packages\\",
    "/home/reporter/quill/",
    "/opt/any-name-0.3/",
    "/build/repo/python/",
    "D:\\new\\tree\\",
)
ERROR = "RuntimeError: shape '[{0}, -1, 128]' is invalid for <Tensor object at {0:#x}> from /data/{0}/weights.bin"


def traceback(calls=CALLS, root=SITE, error=None, shift=0, script="/home/reporter/run.py", carets=False):
    lines = ["Traceback (most recent call last):", f'  File "{script}", line 3, in <module>', "    main()"]
    for number, (file, function, source) in enumerate(calls, start=10 + shift):
        path = root + (file.replace("/", "\\") if "\\" in root else file)
        lines += [f'  File "{path}", line {number}, in {function}', f"    {source}"]
        lines += ["        ~~~~^^^^^"] * carets
    return "\n".join([*lines, error or ERROR.format(7 + shift)])


def fingerprint(text, package="quill"):
    return parse_report(text, package=package).failure.fingerprint


machines = st.builds(
    traceback,
    root=st.sampled_from(ROOTS),
    shift=st.integers(0, 10**6),
    script=st.sampled_from(["/home/reporter/run.py", "demo.py", "/srv/env/bin/quill", "E:\\jobs\\chat.py"]),
    carets=st.booleans(),
)


def assert_read_exactly(text):
    report = parse_report(text, package="quill")
    assert report.failure.fingerprint == fingerprint(traceback())
    assert [frame.source for frame in report.failure.frames[1:]] == [source for _, _, source in CALLS]
    assert len(report.failures) == 1


@settings(max_examples=200)
@given(
    log=machines,
    mixing=st.sampled_from([str, damage.interleave, damage.interrupt, damage.unindent]),
    prefixes=st.lists(st.sampled_from(sorted(damage.PREFIXES)), max_size=3, unique=True),
    colour=st.sampled_from([str, damage.colour]),
    paste=st.sampled_from(sorted(damage.PASTES)),
    line_end=st.sampled_from(damage.LINE_ENDS),
)
def test_layers_of_damage_change_nothing(log, mixing, prefixes, colour, paste, line_end):
    log = mixing(log)
    for name in prefixes:
        log = damage.PREFIXES[name](log)
    assert_read_exactly(damage.PASTES[paste](colour(log)).replace("\n", line_end))


@given(
    log=machines,
    prefix=st.sampled_from([str, damage.PREFIXES["rank"], damage.PREFIXES["logger"], damage.prefixed("job {n} ~ ")]),
    folding=st.sampled_from([damage.flatten, damage.as_json, damage.as_container_log]),
    paste=st.sampled_from(["as it is", "fenced", "html"]),
)
def test_lost_line_breaks_change_nothing(log, prefix, folding, paste):
    assert_read_exactly(damage.PASTES[paste](folding(prefix(log))))


@pytest.mark.parametrize("root", ROOTS)
@pytest.mark.parametrize("package", ["quill", None])
def test_stack_is_named_from_the_import_root(root, package):
    assert fingerprint(traceback(root=root), package).stack == STACK


def test_digest_holds_where_the_import_root_cannot_be_told():
    innermost = CALLS[-1:]
    assert fingerprint(traceback(innermost, "/a/b/"), None).digest == fingerprint(traceback(innermost), None).digest


def test_the_same_message_from_another_stack_is_another_bug():
    ours, other = fingerprint(traceback()), fingerprint(traceback([*CALLS[:2], ("quill/moe.py", "route", "pass")]))
    assert ours.error_digest == other.error_digest
    assert ours.digest != other.digest


def test_bare_assertions_in_one_function_differ():
    first, second = (traceback([("quill/a.py", "f", f"assert {name}")], error="AssertionError") for name in "xy")
    assert fingerprint(first).error_digest != fingerprint(second).error_digest


def test_a_runtime_error_is_the_same_through_every_binding():
    message = "Non-zero status code returned while running Conv node. Name:'{}' Status Message: bad pads"
    tellings = [
        "Fail: [ONNXRuntimeError] : 1 : FAIL : " + message.format("Conv_0"),
        "RuntimeError: Method run failed due to: [ONNXRuntimeError] : 1 : GENERAL ERROR : " + message.format(""),
        "Acme.OnnxRuntimeException: [ErrorCode:Fail] " + message.format("stem/conv"),
        "[E:onnxruntime:, executor.cc:339 Execute] " + message.format("c1"),
    ]
    assert len({fingerprint(telling).error_digest for telling in tellings}) == 1


def test_accents_agree_however_they_are_encoded():
    assert fingerprint("KeyError: 'caf\u00e9'") == fingerprint("KeyError: 'cafe\u0301'")


def test_python_versions_agree():
    plumbing = ("torch/nn/modules/module.py", "_wrapped_call_impl", "return self._call_impl(*args)")
    comprehension = ("quill/layers/__init__.py", "<listcomp>", "return [f(x) for x in xs]")
    old = traceback([*CALLS, comprehension], error="TypeError: forward() got an unexpected keyword argument 'mask'")
    new = traceback(
        [plumbing, *CALLS],
        error="TypeError: Block.forward() got an unexpected keyword argument 'mask'. Did you mean 'masks'?",
    )
    assert fingerprint(old).digest == fingerprint(new).digest


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("sizes (12x4096 and 2048x1024) differ", "sizes (3x512 and 64x64) differ"),
        ("got torch.Size([1, 32, 8])", "got torch.Size([4096])"),
        ("'layers.0.mlp.weight'", "'layers.31.mlp.weight'"),
        ("cannot open 'C:\\My Models\\a.bin'", "cannot open '/models/b.bin'"),
        ("CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has", "CUDA out of memory. Tried to allocate 9 MiB"),
        ("[Rank 3] timed out at 10.0.0.7:29500", "[Rank 0] timed out at 192.168.1.20:1234"),
        ("failed at /build/a/kernel.cu:88", "failed at D:\\src\\kernel.cu:91"),
        ("Assertion `n > 0' failed", "Assertion failed: n > 0"),
        ("No kernel for Clip(11) node with name 'Clip_3'", "No kernel for Clip(6) node with name '/head/clamp'"),
        ("Node (a) Op (If) has output arg (x.1) unset", "Node (Loop_7) Op (If) has output arg (logits) unset"),
        ("Invalid rank for input: ids Got: 1", "Invalid rank for input: pixel_values Got: 3"),
        ("/a/p.cc:40 void* ns::Pool<T>::Take(size_t) [with T = int] is full", "D:\\p.cc:44 ns::Pool::Take is full"),
        ("(Service: S3, Status Code: 403, Request ID: A1)", "(Service: S3, Status Code: 403, Request ID: ZZ)"),
        ("CUDA error: misaligned address\nAdvice follows.", "CUDA error: misaligned address"),
    ],
)
def test_masked_messages_agree(one, other):
    assert mask_message(one) == mask_message(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("'Config' object has no attribute 'rope'", "'Config' object has no attribute 'vocab'"),
        ("'Qwen2Config' is unknown", "'Qwen3Config' is unknown"),
        ("expected float16", "expected float32"),
        ("No module named 'a.b'", "No module named 'a.c'"),
        ("Node (a) Op (If) is invalid", "Node (a) Op (Loop) is invalid"),
        ("not a registered function/op", "not a registered input/output"),
        ("LoadLibrary failed with error 126", "LoadLibrary failed with error 193"),
        ("Error code: 400", "Error code: 404"),
        ("1 validation error for Limits\nToo long", "1 validation error for Limits\nField required"),
    ],
)
def test_masked_messages_differ(one, other):
    assert mask_message(one) != mask_message(other)
