"""Causes on the reporter's machine."""

import re

import pytest

from bot.checks.environment import CAUSES
from tests.support.acme import SITE, ask, claim, crash, frame, project, register
from tests.support.git_repository import Pin

CODE = {
    "acme/ops.py": "import acme._C\n",
    "acme/fast.py": "try:\n    from kernels import fuse\nexcept ImportError:\n    pass\n"
    "\n\ndef run():\n    return fuse()\n",
}


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return project(tmp_path_factory.mktemp("acme"), CODE)


@pytest.fixture
def acme(workspace, history):
    return register(workspace, history)


def library_frame(path, function="run"):
    return f'  File "{SITE}/{path}", line 9, in {function}\n    call()\n'


@pytest.mark.parametrize("name", CAUSES)
def test_each_cause_explains_its_example_in_both_languages(acme, history, name):
    rule = CAUSES[name]
    frames = [frame(history, "acme/ops.py", "_C"), *[library_frame("torch/_ops.py")] * ("through" in rule)]
    for words, language in (("It does not start.", "en"), ("启动的时候报错了，请问应该怎么解决？", "zh")):
        found = ask(acme, crash(rule["example"], *frames, words=words), words)
        assert (found.verdict, claim(found)["subject"]) == ("explained", rule.get("subject", name))
        longest_phrase = max(re.split(r"\{.*?\}+|[.。]", rule[language]), key=len).strip()
        assert longest_phrase in found.comment


def test_the_library_at_fault_is_the_one_whose_binary_fails(acme):
    error = f"ImportError: {SITE}/flash_attn_2_cuda.cpython-311.so: undefined symbol: _ZN2at4_ops5zeros4callE"
    found = ask(acme, crash(error, stated="acme==1.0.0\ntorch==2.3.0\nflash-attn==2.5.6"))
    assert claim(found)["package"] == "flash-attn"
    assert "Your report lists flash-attn 2.5.6 and torch 2.3.0." in found.comment
    assert "Install a build of `flash-attn` that was made for your torch" in found.comment


@pytest.mark.parametrize(
    ("root", "torch", "step"),
    [
        (SITE, "", 'pip install "torch==2.3.0"'),
        (SITE, "torch==2.3.0", "Install a build of `acme`"),
        ("/srv/src/acme", "", "Compile `acme` again in your checkout"),
    ],
)
def test_a_binary_for_another_torch_gets_the_torch_that_it_pins(workspace, tmp_path, root, torch, step):
    history = project(tmp_path / "acme", CODE, needs=["torch==2.3.0"])
    error = f"ImportError: {root}/acme/_C.abi3.so: undefined symbol: _ZN2at4_ops5zeros4callE"
    body = crash(error, frame(history, "acme/ops.py", "_C", root=root), stated=f"acme==1.0.0\n{torch}")
    assert step in ask(register(workspace, history), body).comment


@pytest.mark.parametrize(
    ("error", "paths", "library"),
    [
        ("RuntimeError: Decode failed with error {}", ["fastattn/decode.py"], "fastattn"),
        ("RuntimeError: CUDA error: {}", ["fastattn/api.py", "torch/_ops.py"], "fastattn"),
        ("RuntimeError: CUDA error: {}", ["fastattn/api.py", "torch/nn/functional.py"], None),
    ],
)
def test_a_missing_kernel_is_blamed_only_on_whom_the_frames_show(acme, error, paths, library):
    error = error.format("no kernel image is available for execution on the device")
    found = ask(acme, crash(error, *map(library_frame, paths)))
    assert claim(found).get("package") == library
    assert ("import torch" in found.comment) == (library is None)


def test_the_standard_library_is_not_blamed_for_a_library_that_it_loads(acme):
    loader = '  File "/usr/lib/python3.11/ctypes/__init__.py", line 3, in __init__\n    dlopen()\n'
    error = "OSError: libcublas.so.10: cannot open shared object file: No such file or directory"
    comment = ask(acme, crash(error, library_frame("fastattn/load.py"), loader, words="CUDA version: 10.0")).comment
    assert "`fastattn` needs `libcublas.so.10` from CUDA 10.1 or 10.2" in comment
    assert "Your report lists CUDA 10.0." in comment


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        ("no-cuda-runtime", "GPU model and memory: AMD Radeon RX 7900"),
        ("no-cuda-runtime", "This is on a Jetson Orin."),
        ("old-driver", "It should start on a machine without a GPU."),
        ("no-kernel", "FastAttn does not run on my T4."),
        ("no-kernel-under-torch", "It seems that PyTorch does not support sm_120."),
    ],
)
def test_a_cure_that_does_not_fit_the_reporter_is_not_given(acme, cause, words):
    assert ask(acme, crash(CAUSES[cause]["example"], library_frame("fastattn/api.py"), words=words)).verdict == "none"


@pytest.mark.parametrize(
    ("needs", "caller", "python", "command"),
    [
        ("numpy>=1.24", "plots/axes.py", "3.11", 'pip install "numpy>=1.24,<2"'),
        ("numpy>=1.24", "plots/axes.py", "3.13", 'pip install -U "plots"'),
        ("numpy>=2", "plots/axes.py", "3.11", 'pip install -U "plots"'),
        ("numpy>=2", None, "3.11", None),
    ],
)
def test_numpy_is_downgraded_only_where_that_can_work(workspace, tmp_path, needs, caller, python, command):
    knowledge = register(workspace, project(tmp_path / "acme", CODE, needs=[needs]))
    frames = [*map(library_frame, filter(None, [caller])), library_frame("numpy/__init__.py", "__getattr__")]
    error = "AttributeError: `np.Inf` was removed in the NumPy 2.0 release. Use `np.inf` instead."
    body = crash(error, *frames, stated="acme==1.0.0\nplots==0.4").replace("python3.11", f"python{python}")
    comment = ask(knowledge, body).comment
    assert (comment and re.search(r"pip install.*", comment)[0]) == command
    assert "numpy 2.0" not in (comment or "")


def test_only_the_root_error_counts(acme):
    warning = "```\nWARNING could not cache: No space left on device\n```"
    assert ask(acme, crash("KeyError: 'size'", words=warning)).verdict == "none"


def test_a_checkout_that_was_not_built(acme, history):
    error = "ModuleNotFoundError: No module named 'acme._C'"
    in_checkout = frame(history, "acme/ops.py", "_C", root="/srv/src/acme")
    assert claim(ask(acme, crash(error, in_checkout)))["subject"] == "unbuilt-checkout"
    assert ask(acme, crash(error, frame(history, "acme/ops.py", "_C"))).verdict == "none"


def test_a_name_left_unbound_by_a_swallowed_import(acme, history):
    found = ask(acme, crash("NameError: name 'fuse' is not defined", frame(history, "acme/fast.py", "fuse()", "run")))
    assert claim(found)["package"] == "kernels"
    assert 'python -c "from kernels import fuse"' in found.comment


def test_a_repository_adds_causes_and_its_stock_reply_wins(acme):
    body = crash("OSError: [Errno 28] No space left on device")
    own = {"scratch": {"match": ["no space left"], "text": "The scratch disk is full.", "command": "acme clean"}}
    assert ask(acme, body, causes=own).comment.startswith("**The scratch disk is full.**")
    assert ask(acme, body, replies={"disk": {"match": ["no space left"], "text": "See the wiki."}}).verdict == "advice"


@pytest.mark.parametrize(
    ("module", "cause", "subject"),
    [
        ("acme._C", "libcublas.so.11: cannot open shared object file", "no-cuda-runtime"),
        ("acme._C", "libiomp5.so: cannot open shared object file", "missing-library"),
        ("acme._C", "libacme_kernels.so: cannot open shared object file", None),
        ("other._C", "libiomp5.so: cannot open shared object file", None),
    ],
)
def test_the_warning_above_an_import_error_gives_its_cause(acme, history, module, cause, subject):
    warning = f"```\nloader.py:12: UserWarning: Cannot load {module}. Error: '{cause}'\n```"
    body = crash("ImportError: cannot import name 'Session'", frame(history, "acme/ops.py", "_C"), words=warning)
    assert [finding.subject for finding in ask(acme, body).findings] == [subject] * bool(subject)


@pytest.mark.parametrize(("folder", "is_told"), [("external/gtest", True), ("src/kernels", False)])
def test_an_empty_submodule_gets_a_fresh_clone(workspace, tmp_path, folder, is_told):
    modules = '[submodule "gtest"]\n\tpath = external/gtest\n\turl = https://example.org/gtest.git\n'
    history = project(tmp_path / "acme", {".gitmodules": modules, "external/gtest": Pin("1" * 40)})
    log = f"""```
CMake Error at CMakeLists.txt:12 (add_subdirectory):
  The source directory

    /src/acme-1.0.0/{folder}

  does not contain a CMakeLists.txt file.
```"""
    assert ("git clone --recursive https://" in (ask(register(workspace, history), log).comment or "")) == is_told


def test_a_complaint_about_a_message_is_not_answered_with_its_cause(acme):
    found = ask(acme, crash("OSError: [Errno 28] No space left on device"), "Misleading error message on a full disk")
    assert (found.comment, found.leads[0].subject) == (None, "full-disk")
