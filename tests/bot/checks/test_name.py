"""What the `name` check says of a name that came later, went earlier, or never was."""

import pytest

from tests.support.acme import SITE, ask, claim, crash, frame, project, register
from tests.support.threads import pull

ENGINE = """\
class Base:
    def stop(self):
        pass
{base}

class Engine(Base):
    def __init__(self, size{keywords}):
        {body}

    def step(self, batch{step}):
        return batch
"""
CLI = """\
import argparse

parser = argparse.ArgumentParser()
parser.add_argument("--port")
parser.add_argument("--format", choices=["int4", "int8"{formats}])
{flags}"""
REGISTRY = 'MODELS = {{"LlamaForCausalLM": 1, "GptForCausalLM": 2{more}}}\n'
LAZY = """\
import sys
from typing import TYPE_CHECKING

_structure = {{"engine": ["Engine", "Base"{more}]}}
if TYPE_CHECKING:
    from .engine import Base, Engine
else:
    sys.modules[__name__] = Lazy(_structure)
"""
DEPRECATED = 'warn("`log_dir` is deprecated, use `work_dir` instead")'
OLD = {
    "acme/__init__.py": LAZY.format(more=""),
    "acme/engine.py": ENGINE.format(base="", keywords=", log_dir=None, work_dir=None", body=DEPRECATED, step=""),
    "acme/cli.py": CLI.format(formats="", flags=""),
    "acme/registry.py": REGISTRY.format(more=""),
    "acme/old.py": "def helper():\n    pass\n",
    "acme/run.py": "from acme.engine import Engine\n\n\ndef start():\n    return Engine(1, log_dir='x')\n",
    "docs/models.md": "# Models\n\n- meta/llama\n",
}
NEW = {
    "acme/__init__.py": LAZY.format(more=', "Pool"'),
    "acme/engine.py": ENGINE.format(
        base="\n    def warm_up(self):\n        pass\n",
        keywords=", work_dir=None, cache_size=0",
        body="pass",
        step=", count=1",
    )
    + "\n\nclass Pool:\n    pass\n",
    "acme/cli.py": CLI.format(formats=', "int3"', flags='parser.add_argument("--tool-parser")\n'),
    "acme/cache.py": "SIZE = 1\n",
    "acme/old.py": None,
}
ORCA = {"acme/registry.py": REGISTRY.format(more=', "OrcaForCausalLM": 3'), "docs/models.md": "- sea/orca-7b\n"}
UNSUPPORTED = (
    "ValueError: Model architectures ['{}'] are not supported for now. "
    "Supported architectures: ['LlamaForCausalLM', 'GptForCausalLM']"
)
KEYWORD = "TypeError: Engine.__init__() got an unexpected keyword argument '{}'"


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    steps = ("Tidy (#4)", {"README.md": "a"}), "v1.0.1", ("Rework (#5)", NEW), "v1.1.0", ("Add Orca (#6)", ORCA)
    return project(tmp_path_factory.mktemp("acme"), OLD, *steps)


@pytest.fixture
def acme(workspace, history):
    return register(workspace, history, [pull(9, body="It adds `T5ForCausalLM`.", title="Support T5", on=2)])


@pytest.mark.parametrize(
    ("error", "subject"),
    [
        ("ImportError: cannot import name 'Pool' from 'acme' (/venv/acme/__init__.py)", "Pool"),
        ("ImportError: cannot import name 'Pool' from 'acme.engine' (/venv/acme/engine.py)", "Pool"),
        ("ModuleNotFoundError: No module named 'acme.cache'", "cache"),
        ("AttributeError: 'Engine' object has no attribute 'warm_up'", "warm_up"),
        (KEYWORD.format("cache_size"), "cache_size"),
        ("TypeError: Engine.step() takes 2 positional arguments but 3 were given", "step"),
        ("acme: error: unrecognized arguments: --tool-parser json", "--tool-parser"),
        ("acme: error: argument --format: invalid choice: 'int3' (choose from 'int4', 'int8')", "int3"),
    ],
)
def test_a_name_that_came_later(acme, error, subject):
    found = ask(acme, crash(error) if not error.startswith("acme:") else f"acme==1.0.0\n\n```\n{error}\n```")
    added = {"check": "name", "package": "acme", "change": "added", "release": "1.1.0", "pull": 5}
    assert (found.verdict, claim(found)) == ("upgrade", {**added, "subject": subject})
    assert "added in acme 1.1.0 by #5.** You are running 1.0.0." in found.comment
    assert 'pip install -U "acme>=1.1.0"' in found.comment


def test_with_no_version_the_error_shows_that_they_lack_it(acme):
    found = ask(acme, crash(KEYWORD.format("cache_size"), stated=""))
    assert found.verdict == "upgrade"
    assert "The error shows that the code you ran does not have it." in found.comment


def test_what_had_not_been_added_yet_is_absent(acme):
    assert claim(ask(acme, crash(KEYWORD.format("cache_size")), on=2.5))["change"] == "absent"


def test_a_removed_keyword_is_told_with_its_replacement_and_its_user(acme):
    library = f'  File "{SITE}/trainer_kit/fit.py", line 9, in fit\n    Engine(1, log_dir=path)\n'
    found = ask(acme, crash(KEYWORD.format("log_dir"), library, stated="acme==1.1.0"))
    assert (found.verdict, claim(found)["change"], claim(found)["release"]) == ("explained", "removed", "1.1.0")
    assert "`trainer-kit` still uses it. `work_dir` took its place." in found.comment
    assert "you installed it. If its latest release fails too, acme 1.0.1 is the last that has" in found.comment


def test_a_removal_is_no_help_where_the_package_is_the_caller(acme, history):
    own = frame(history, "acme/run.py", "log_dir", "start", "v1.1.0")
    assert ask(acme, crash(KEYWORD.format("log_dir"), own, stated="acme==1.1.0")).verdict == "none"


def test_a_model_on_the_default_branch_is_unreleased(acme):
    found = ask(acme, crash(UNSUPPORTED.format("OrcaForCausalLM"), stated="acme==1.1.0"))
    assert (found.verdict, found.fix.pulls) == ("unreleased", (6,))


def test_a_model_that_is_nowhere_names_the_open_pull_request(acme):
    found = ask(acme, crash(UNSUPPORTED.format("T5ForCausalLM")))
    assert found.comment.startswith("**`T5ForCausalLM` is not on the default branch either, so upgrading will not")
    assert "An open pull request, #9, names it." in found.comment


def test_a_request_for_a_model_needs_no_error(acme):
    found = ask(acme, "It is at https://huggingface.co/sea/orca-7b.", "[New Model]: Orca")
    assert (found.verdict, found.fix.pulls) == ("unreleased", (6,))
    assert claim(ask(acme, "Thanks.", "Please add support for T5ForCausalLM"))["change"] == "absent"


def test_a_stated_version_that_has_the_name_is_not_what_ran(acme):
    found = ask(acme, crash(KEYWORD.format("cache_size"), stated="acme==1.1.0"))
    assert found.verdict == "wrong-install"
    assert "is in acme 1.1.0, so that is not the code that ran" in found.comment


def test_a_misspelt_keyword_gets_its_spelling(acme):
    assert "Did you mean `work_dir`?" in ask(acme, crash(KEYWORD.format("workdir"))).comment


@pytest.mark.parametrize(
    "error",
    [
        "ModuleNotFoundError: No module named 'acme._C'",
        "ModuleNotFoundError: No module named 'cache'",
        "TypeError: Client.__init__() got an unexpected keyword argument 'cache_size'",
        "AttributeError: 'dict' object has no attribute 'warm_up'",
        "pytest: error: unrecognized arguments: --no-such-thing",
    ],
)
def test_generated_modules_and_other_packages_names_get_nothing(acme, error):
    assert ask(acme, crash(error)).verdict == "none"


@pytest.mark.parametrize("source", ["class Engine(:\n", "#" * (4 * 1024 * 1024 + 1)], ids=["broken", "huge"])
def test_source_that_cannot_be_read_gives_no_finding(workspace, tmp_path, source):
    history = project(tmp_path / "acme", {"acme/engine.py": source}, ("Rework (#5)", NEW), "v1.1.0")
    error = "ImportError: cannot import name 'Pool' from 'acme.engine' (/venv/acme/engine.py)"
    assert ask(register(workspace, history), crash(error)).verdict == "none"


def test_it_speaks_chinese_and_can_be_turned_off(acme):
    body = crash(KEYWORD.format("cache_size"), words="启动的时候报错了，请问应该怎么解决？")
    assert "是在 acme 1.1.0 中由 #5 加入的" in ask(acme, body, "启动失败").comment
    assert ask(acme, body, diagnosis={"checks": {"name": False}}).verdict == "none"
