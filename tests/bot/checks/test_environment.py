"""Causes on the reporter's machine."""

import pytest

from bot.checks.environment import CAUSES
from tests.support.acme import SITE, ask, claim, crash, frame, project, register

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


@pytest.mark.parametrize("name", CAUSES)
def test_each_cause_explains_its_example_in_both_languages(acme, history, name):
    for words in ("It does not start.", "启动的时候报错了，请问应该怎么解决？"):
        found = ask(acme, crash(CAUSES[name]["example"], frame(history, "acme/ops.py", "_C"), words=words), words)
        assert (found.verdict, claim(found)["subject"]) == ("explained", name)
        assert found.comment.count("```sh") == 1


def test_the_library_at_fault_is_the_one_whose_binary_fails(acme):
    error = f"ImportError: {SITE}/flash_attn_2_cuda.cpython-311.so: undefined symbol: _ZN2at4_ops5zeros4callE"
    found = ask(acme, crash(error, stated="acme==1.0.0\ntorch==2.3.0\nflash-attn==2.5.6"))
    assert claim(found)["package"] == "flash-attn"
    assert "Your report lists flash-attn 2.5.6 and torch 2.3.0." in found.comment
    assert 'pip install --force-reinstall --no-cache-dir "flash-attn==2.5.6"' in found.comment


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
