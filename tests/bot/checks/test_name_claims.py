"""`name` says "removed", "upgrading will not help" and "not the code that ran" only on proof.

Each script really runs against a release, and the bot is given what it printed.
"""

import subprocess
import sys

import pytest

from tests.support.acme import ask, claim, project, pyproject, register

INIT = "acme/__init__.py"
MAIN = "from acme.cli import main\nmain()"
CLI = """\
import argparse
{top}
def main():
    parser = argparse.ArgumentParser(prog="acme")
    parser.add_argument("--port")
    {more}
    parser.parse_args()
"""
SETTINGS = "class Settings:\n    def __init__(self, name=None{}):\n        pass\n"


def cli(more="", top=""):
    return {"acme/cli.py": CLI.format(more=more, top=top)}


class Releases:
    """acme 1.0.0 and 1.1.0."""

    def __init__(self, workspace, folder, old, new):
        self.folder = folder
        self.history = project(folder / "git", old, ("Rework (#5)", new), "v1.1.0")
        self.knowledge = register(workspace, self.history)

    def run(self, version, script, *arguments, installed=(), beside=()):
        """Returns the error output, which is empty if the script works."""
        site, app = self.folder / version / "site-packages", self.folder / "app"
        paths = self.history.git("ls-tree", "-r", "--name-only", f"v{version}").split("\n")
        files = {site / path: self.history.read(path, f"v{version}") for path in paths}
        files |= {site / path: text for path, text in dict(installed).items()}
        files |= {app / path: text for path, text in {"main.py": script, **dict(beside)}.items()}
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        command = [sys.executable, "-S", "-B", "main.py", *arguments]
        done = subprocess.run(command, cwd=app, env={"PYTHONPATH": str(site)}, capture_output=True, text=True)
        return done.stderr if done.returncode else ""

    def ask(self, version, script, *arguments, words=None, **files):
        error = self.run(version, script, *arguments, **files)
        assert error, "the script was meant to fail"
        return ask(self.knowledge, f"{f'acme=={version}' if words is None else words}\n\n```\n{error}```\n")


@pytest.fixture
def releases(workspace, tmp_path):
    return lambda old, new: Releases(workspace, tmp_path, old, new)


def named(found):
    return [finding for finding in (*found.findings, *found.leads) if finding.check == "name"]


def cases(**rows):
    return pytest.mark.parametrize("case", rows.values(), ids=list(rows))


LAZY = """\
import importlib
__all__ = ["Pool", "Queue"]
def __getattr__(name):
    try:
        return getattr(importlib.import_module("acme._" + name.lower()), name)
    except ImportError:
        raise AttributeError(f"module 'acme' has no attribute {name!r}") from None
"""
GONE = {"acme/fast.py": None}
STOP = "class Engine:\n    def stop(self):\n        pass\n"


@cases(
    ignored_by_git=({**GONE, "acme/.gitignore": "fast.py\n"}, "import acme.fast"),
    written_by_a_tool=(
        {**GONE, "pyproject.toml": pyproject() + '[tool.x]\nout = "acme/fast.py"\n'},
        "import acme.fast",
    ),
    extension=({**GONE, "setup.py": "setup(ext_modules=[Extension('acme.fast', [])])\n"}, "import acme.fast"),
    cmake_target=({**GONE, "CMakeLists.txt": "pybind11_add_module(fast bind.cpp)\n"}, "import acme.fast"),
    rust_module=({**GONE, "src/lib.rs": "#[pymodule]\nfn fast(m: &PyModule) {}\n"}, "import acme.fast"),
    protobuf=({"acme/wire_pb2.py": None, "protos/wire.proto": ""}, "import acme.wire_pb2"),
    alias=({**GONE, INIT: "import sys\nif not sys.argv:\n    sys.modules['acme.fast'] = sys\n"}, "import acme.fast"),
    compiled_star=({INIT: "try:\n    from ._C import *\nexcept ImportError:\n    pass\n"}, "from acme import Pool"),
    foreign_star=({INIT: "try:\n    from pools import *\nexcept ImportError:\n    pass\n"}, "from acme import Pool"),
    lazy=({INIT: LAZY, "acme/_pool.py": "import heavy\nclass Pool: pass\n"}, "from acme import Pool"),
    globals=({INIT: "def load(names):\n    globals().update(names)\n"}, "from acme import Pool"),
    inherited=(
        {"acme/engine.py": "from threading import Thread\nclass Engine(Thread):\n    pass\n"},
        "from acme.engine import Engine\nEngine().stop()",
    ),
    patched_in=(
        {
            "acme/engine.py": "class Engine:\n    pass\n",
            "acme/gpu.py": "from .engine import Engine\nEngine.stop = id\n",
        },
        "from acme.engine import Engine\nEngine().stop()",
    ),
    flag_by_pattern=(cli("for role in []: parser.add_argument(f'--{role}-model')"), MAIN, "--draft-model", "x"),
)
def test_what_a_release_may_still_supply_is_not_called_removed(releases, case):
    old = {"acme/fast.py": "X = 1\n", "acme/wire_pb2.py": "X = 1\n", INIT: "class Pool: pass\n", "acme/engine.py": STOP}
    new, *use = case
    acme = releases(old | cli("parser.add_argument('--draft-model')"), new)
    assert not acme.run("1.0.0", *use)
    assert not named(acme.ask("1.1.0", *use))


TABLED = """\
_NAMES = {{{}}}
def __getattr__(name):
    if name in _NAMES:
        return 1
    raise AttributeError(name)
"""


@cases(
    module=({"acme/fast.py": "X = 1\n"}, GONE, "import acme.fast"),
    lazy_by_table=({INIT: TABLED.format("'Pool', 'B'")}, {INIT: TABLED.format("'B'")}, "from acme import Pool"),
    same_foreign_base=(
        {INIT: "from threading import Thread\nclass Engine(Thread):\n    def stop(self):\n        pass\n"},
        {INIT: "from threading import Thread\nclass Engine(Thread):\n    pass\n"},
        "import acme\nacme.Engine().stop()",
    ),
)
def test_a_real_removal_offers_the_last_release(releases, case):
    found = releases(*case[:2]).ask("1.1.0", case[2])
    assert (claim(found)["change"], claim(found)["release"]) == ("removed", "1.1.0")
    assert 'pip install "acme<1.1.0"' in found.comment


FORMATS = "parser.add_argument('--format', choices={})"
FORGIVING = "def wrap(f):\n    return lambda *a, **k: f(*a)\n"


@cases(
    flag_by_pattern=(cli("for r in 'ab': parser.add_argument('--%s-model' % r)"), MAIN, "--a-model", "x"),
    flag_from_a_library=(cli("flags.add_to(parser)", "import flags"), MAIN, "--seed", "1"),
    abbreviated_flag=(cli("parser.add_argument('--seed-file')"), MAIN, "--seed", "1"),
    computed_choice=(cli(FORMATS.format("['int4', 'int8', *(f'fp{n}' for n in (4, 8))]")), MAIN, "--format", "fp8"),
    foreign_choices=(
        cli(FORMATS.format("OWN + flags.MORE"), "import flags\nOWN = ['int4', 'int8']"),
        MAIN,
        "--format",
        "fp8",
    ),
    any_choice=(cli("parser.add_argument('--format')", "OWN = ['int4', 'int8']"), MAIN, "--format", "fp8"),
    decorated=({INIT: FORGIVING + "@wrap\ndef load(path): pass\n"}, "import acme\nacme.load(1, tries=2)"),
    rebound=({INIT: FORGIVING + "def load(path): pass\nload = wrap(load)\n"}, "import acme\nacme.load(1, tries=2)"),
    computed_export=({INIT: "for n in (4, 8):\n    globals()[f'int{n}'] = n\n"}, "from acme import int4"),
    computed_attribute=(
        {INIT: "class Engine:\n    pass\nfor n in 'ab':\n    setattr(Engine, n + '_size', 1)\n"},
        "import acme\nacme.Engine().a_size",
    ),
)
def test_upgrading_is_not_ruled_out_where_it_helps(releases, case):
    old = {INIT: "def load(path): pass\nclass Engine:\n    pass\n"} | cli(FORMATS.format("['int4', 'int8']"))
    new, *use = case
    library = {"flags.py": "MORE = ['fp8']\ndef add_to(parser):\n    parser.add_argument('--seed')\n"}
    acme = releases(old, new)
    assert not acme.run("1.1.0", *use, installed=library)
    assert not named(acme.ask("1.0.0", *use))


def test_upgrading_is_ruled_out_where_the_choices_are_all_in_sight(releases):
    acme = releases(cli(FORMATS.format("['int4', 'int8']")), cli(FORMATS.format("['int4', 'int8', 'nf4']")))
    assert "upgrading will not help" in acme.ask("1.0.0", MAIN, "--format", "fp8").comment


def test_a_name_that_needs_a_setting_is_not_promised_by_an_upgrade(releases):
    switched = "import os\nif os.environ.get('FAST'):\n    def fuse(): pass\n"
    assert not named(releases({INIT: ""}, {INIT: switched}).ask("1.0.0", "from acme import fuse"))


def test_a_name_that_was_computed_before_is_not_dated_by_its_definition(workspace, tmp_path):
    steps = ("Add", {INIT: "globals()['fu' + 'se'] = 1\n"}), "v1.1.0", ("Spell out", {INIT: "fuse = 1\n"}), "v1.2.0"
    acme = register(workspace, project(tmp_path / "git", {}, *steps))
    assert not named(ask(acme, "acme==1.0.0\n\n```\nImportError: cannot import name 'fuse' from 'acme'\n```"))


def test_a_keyword_that_a_decorator_takes_has_been_added(releases):
    retry = "def retry(f):\n    def wrapper(*args, tries=0):\n        return f(*args)\n    return wrapper\n"
    acme = releases({INIT: "def load(path): pass\n"}, {INIT: retry + "@retry\ndef load(path): pass\n"})
    assert claim(acme.ask("1.0.0", "import acme\nacme.load(1, tries=2)"))["release"] == "1.1.0"


def test_a_private_field_of_attrs_is_a_public_keyword(releases):
    options = "import attrs\n@attrs.define\nclass Options:\n    size: int = 1\n"
    acme = releases({INIT: options}, {INIT: options + "    _token: int = 2\n"})
    error = "TypeError: Options.__init__() got an unexpected keyword argument 'token'"
    assert claim(ask(acme.knowledge, f"acme==1.0.0\n\n```\n{error}\n```"))["release"] == "1.1.0"


def test_syntax_of_a_newer_python_hides_nothing(releases):
    acme = releases({INIT: ""}, {INIT: "type Size = int\ndef first[T](items: list[T]): pass\n"})
    assert claim(acme.ask("1.0.0", "from acme import first"))["release"] == "1.1.0"


OTHER = {"installed": {"other.py": SETTINGS.format("")}}
PARSER = "import argparse\np = argparse.ArgumentParser({})\np.add_argument('--nodes')\np.parse_args()"


@cases(
    own_file=(["from acme import serve"], {"beside": {"acme.py": ""}, "words": ""}),
    own_folder=(["from acme import serve"], {"beside": {INIT: ""}}),
    other_library=(["import other\nother.Settings(timeout=3)"], OTHER),
    shown_import=(
        ["from other import Settings\nSettings(timeout=3)"],
        {**OTHER, "words": "acme==1.0.0\n\n```py\nfrom other import Settings\n```"},
    ),
    own_class=(["class Settings:\n    def go(self):\n        self.close()\nSettings().go()"], {}),
    other_program=([PARSER.format("prog='launcher'"), "--seed", "3"], {}),
    script_named_like_ours=([PARSER.format("prog='cli.py'"), "--seed", "3"], {}),
)
def test_an_error_of_other_code_gets_no_upgrade(releases, case):
    new = {INIT: SETTINGS.format(", timeout=1") + "    def close(self): pass\ndef serve(): pass\n"}
    acme = releases({INIT: SETTINGS.format("")} | cli(), new | cli("parser.add_argument('--seed')"))
    assert claim(acme.ask("1.0.0", "import acme\nacme.Settings(timeout=3)"))["release"] == "1.1.0"
    assert not named(acme.ask("1.0.0", *case[0], **case[1]))


@cases(
    two_branches=(
        {INIT: "import os\nif os.sep == 'a':\n    fuse = 1\nelif os.sep == 'b':\n    fuse = 2\n"},
        "from acme import fuse",
    ),
    deleted=({INIT: "fuse = 1\ndel fuse\n"}, "from acme import fuse"),
    guarded_flag=(cli("if not parser: parser.add_argument('--seed')"), MAIN, "--seed", "1"),
)
def test_a_name_behind_a_condition_does_not_show_that_other_code_ran(releases, case):
    assert not named(releases(cli(), case[0]).ask("1.1.0", *case[1:]))


# What to write instead

BODY = "(batch, limit):\n    kept = [item for item in batch if item.size < limit]\n    return sorted(kept, key=len)\n"
TRIM, PAD = f"def trim{BODY}", "def pad(rows):\n    return rows + [0]\n"
WARNS = "def old():\n    raise Warning('old is deprecated, use acme.tools.fresh instead')\n"


@cases(
    moved=({INIT: TRIM}, {INIT: "", "acme/tools.py": TRIM}, ["from acme import trim"], "acme.tools.trim"),
    made_private=(
        {INIT: TRIM},
        {INIT: "", "acme/tools/_cut.py": TRIM, "acme/tools/__init__.py": "from ._cut import trim\n"},
        ["from acme import trim"],
        "acme.tools.trim",
    ),
    renamed=({INIT: TRIM}, {INIT: f"def select{BODY}{PAD}"}, ["from acme import trim"], "acme.select"),
    deprecated=(
        {INIT: WARNS},
        {INIT: "", "acme/tools.py": "def fresh(): pass\n"},
        ["from acme import old"],
        "acme.tools.fresh",
    ),
    module_moved=({"acme/a.py": TRIM + PAD}, {"acme/a.py": None, "acme/b.py": TRIM + PAD}, ["import acme.a"], "acme.b"),
    module_split=(
        {"acme/a.py": TRIM + PAD},
        {"acme/a.py": None, "acme/b.py": TRIM, "acme/c.py": PAD},
        ["from acme.a import pad"],
        "acme.c.pad",
    ),
    parameter=(
        {INIT: "def load(file): pass\n"},
        {INIT: "def load(path): pass\n"},
        ["import acme\nacme.load(file=1)"],
        "path",
    ),
    flag_alias=(
        cli("parser.add_argument('--gpus', '--cards')"),
        cli("parser.add_argument('--cards')"),
        [MAIN, "--gpus"],
        "--cards",
    ),
    wrong_place=({"acme/tools.py": TRIM}, {"a": ""}, ["from acme import trim"], "acme.tools.trim"),
    misspelt=({"acme/tools.py": TRIM}, {"a": ""}, ["import acme.toosl"], "acme.tools"),
    namesake=(
        {INIT: TRIM, "acme/text.py": "def trim(s):\n    return s.strip()\n"},
        {INIT: ""},
        ["from acme import trim"],
        None,
    ),
    unrelated_newcomer=({INIT: "def trim(): pass\n"}, {INIT: "def pad(): pass\n"}, ["from acme import trim"], None),
    unrelated_option=(
        {INIT: SETTINGS.format(", cpu=0")},
        {INIT: SETTINGS.format(", seed=0")},
        ["import acme\nacme.Settings(cpu=1)"],
        None,
    ),
)
def test_the_replacement(releases, case):
    old, new, use, replacement = case
    found = releases(old, new).ask("1.1.0", *use)
    assert found.findings[0].replacement == replacement
    assert (f"`{replacement}`" if replacement else 'pip install "acme<1.1.0"') in found.comment
