"""Outside a checkout, `explain` reads a real virtual environment, and an index on loopback."""

import base64
import json
import os
import subprocess
import venv
import zipfile
from hashlib import sha256

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from tests.support.wheels import WheelIndex, build_wheel

LAZY = """
_NAMES = {"files": %r}

def _attach(table):
    homes = {name: home for home, names in table.items() for name in names}

    def __getattr__(name):
        if name in homes:
            return getattr(__import__(f"hubkit.{homes[name]}", fromlist=[name]), name)
        raise AttributeError(name)

    return __getattr__

__getattr__ = _attach(_NAMES)
"""
CLIENT = "class Client:\n    def __init__(self, %s):\n        pass\n"
HUB = {
    "1.0": {"files": "def fetch(): ...\ndef cached_fetch(): ...\n", "client": CLIENT % "retries=0, log_dir=None"},
    "1.1": {"files": "def fetch(): ...\ndef cached_fetch(): ...\n", "client": CLIENT % "retries=0, log_dir=None"},
    "2.0": {"files": "def fetch(): ...\n", "client": CLIENT % "retries=0"},
    "2.1": {"files": "def fetch(): ...\n", "client": CLIENT % "retries=0", "stream": "SIZE = 1\n"},
}
PAINTER = {"0.1": "from hubkit import cached_fetch\n", "0.2": "from hubkit import fetch, cached_fetch\n"}
PAINTER["0.3"] = "from hubkit import fetch\n"


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    for version, modules in HUB.items():
        files = {f"hubkit/{name}.py": text for name, text in modules.items()}
        names = [name for name in ("fetch", "cached_fetch") if f" {name}(" in modules["files"]]
        files |= {"hubkit/__init__.py": LAZY % names, "hubkit/weights.bin": os.urandom(400_000)}
        build_wheel(folder, "hub-runtime", version, files)
    for version, text in PAINTER.items():
        files = {"painter/__init__.py": "import painter.load\n", "painter/load.py": text}
        build_wheel(folder, "painter", version, files, metadata=["Requires-Dist: hub-runtime"])
    for version, bound in (("5.0", "==0.1"), ("6.0", ">=0.3")):
        files = {"studio/__init__.py": "import painter\n"}
        build_wheel(folder, "studio", version, files, metadata=[f"Requires-Dist: painter{bound}"])
    build_wheel(folder, "bystander", "1.0", {"bystander/__init__.py": ""})
    return folder


class Machine:
    """A user's folder, with an active virtual environment whose pip is set to the index."""

    def __init__(self, folder, wheels, index):
        self.folder, self.wheels, self.index, self.prefix = folder, wheels, index, folder / "venv"
        venv.create(self.prefix, symlinks=True)
        self.site = next(self.prefix.glob("lib/*/site-packages"))
        (self.prefix / "pip.conf").write_text(f"[global]\nindex_url = {index.url}\n")

    def install(self, *releases, source=None):
        for release in releases:
            [wheel] = (source or self.wheels).glob(f"{release}-*.whl")
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(self.site)
                files = {name: archive.read(name) for name in archive.namelist()}
            digests = {name: base64.urlsafe_b64encode(sha256(text).digest()).decode() for name, text in files.items()}
            rows = (f"{name},sha256={digests[name].rstrip('=')},{len(text)}\n" for name, text in files.items())
            (self.site / f"{release}.dist-info/RECORD").write_text("".join(rows))

    def crash(self, script):
        (self.folder / "app.py").write_text(script)
        done = subprocess.run([self.prefix / "bin/python", "-B", "app.py"], capture_output=True, text=True, check=False)
        assert "Traceback" in done.stderr
        return done.stderr

    def explain(self, log, *options):
        result = CliRunner().invoke(app, ["explain", "--json", *options, "-"], input=log, catch_exceptions=False)
        return json.loads(result.stdout)

    @property
    def asked_about(self):
        return {path.split("/")[2] for path in self.index.requests if path.startswith("/simple/")}


@pytest.fixture
def machine(tmp_path, wheels, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("PIP_", "XDG_"))]:
        monkeypatch.delenv(name)
    # An existing file here makes pip pass over the user's own. It also overrules any further index of this machine.
    (tmp_path / "pip.conf").write_text("[install]\nextra-index-url = none\n")
    with WheelIndex(wheels) as index:
        made = Machine(tmp_path, wheels, index)
        monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
        monkeypatch.setenv("VIRTUAL_ENV", str(made.prefix))
        monkeypatch.delenv("FIXTRAIL_PACKAGE_INDEX")
        monkeypatch.chdir(tmp_path)
        yield made


def headline(answer):
    return tuple(answer["findings"][0][field] for field in ("package", "subject", "change", "release"))


def test_one_package_still_imports_what_another_removed(machine, tmp_path):
    machine.install("painter-0.1", "hub_runtime-2.0", "bystander-1.0")
    log = machine.crash("import painter\n")
    (machine.site / "trap.pth").write_text(f"import os; os.mkdir({str(tmp_path / 'ran')!r})\n")

    answer = machine.explain(log)

    assert headline(answer) == ("hub-runtime", "cached_fetch", "removed", "2.0")
    assert "`painter` stopped using it in 0.3." in answer["comment"]
    assert 'pip install -U "painter>=0.3"' in answer["comment"]
    assert (answer["unchecked"], machine.asked_about) == ([], {"painter", "hub-runtime"})
    assert machine.index.bytes_sent < 400_000
    assert not (tmp_path / "ran").exists()
    assert [path.name for path in (tmp_path / "home").iterdir()] == ["cache"]


def test_wheels_are_read_once_and_again_if_the_cache_is_damaged(machine, tmp_path):
    machine.install("painter-0.1", "hub_runtime-2.0")
    log = machine.crash("import painter\n")
    first = machine.explain(log)
    for entry in (tmp_path / "home/cache/wheels").iterdir():
        entry.write_bytes(entry.read_bytes()[:-1])
    assert machine.explain(log) == first
    machine.index.requests.clear()
    assert machine.explain(log) == first
    assert [path for path in machine.index.requests if path.startswith("/files/")] == []


def test_advice_keeps_to_what_every_package_in_the_traceback_requires(machine):
    machine.install("studio-5.0", "painter-0.1", "hub_runtime-2.0")
    assert 'pip install "studio==6.0" "painter==0.3"' in machine.explain(machine.crash("import studio\n"))["comment"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("import hubkit.stream\n", ("stream", "added", "2.1")),
        ("from hubkit.client import Client\nClient(log_dir='.')\n", ("log_dir", "removed", "2.0")),
    ],
)
def test_a_crash_in_the_users_own_script_finds_its_package(machine, script, expected):
    machine.install("hub_runtime-2.0", "bystander-1.0")
    assert headline(machine.explain(machine.crash(script))) == ("hub-runtime", *expected)
    assert machine.asked_about == {"hub-runtime"}


def test_an_error_that_a_narrow_terminal_wrapped_is_read_whole(machine):
    machine.install("hub_runtime-2.0")
    log = machine.crash("from hubkit.client import Client\nClient(log_dir='.')\n").replace("argument '", "argument \n'")
    assert headline(machine.explain(log))[1:3] == ("log_dir", "removed")


@pytest.mark.parametrize("ranges", ["all", "none"])
def test_a_model_is_found_wherever_a_later_release_registers_it(machine, tmp_path, ranges):
    loader = """
def load(architectures):
    if architectures[0] not in MODELS:
        raise ValueError(f"Model architectures {architectures} are not supported for now. Supported: {list(MODELS)}")
"""
    known = "MODELS = {'AlphaForCausalLM': 1, %s}\n"
    padding = {f"engine/part{number}.py": f"SIZE = {number}\n" for number in range(50)}
    for version, home, more in (("1.0", "models", ""), ("1.1", "table", ""), ("1.2", "table", "'BetaForCausalLM': 2")):
        files = {f"engine/{home}.py": known % more, "engine/_C.so": os.urandom(400_000), **padding}
        files["engine/__init__.py"] = f"from engine.{home} import MODELS\n{loader}"
        build_wheel(tmp_path / "more", "engine", version, files)
    machine.install("engine-1.0", source=tmp_path / "more")
    machine.index.folder, machine.index.ranges = tmp_path / "more", ranges

    answer = machine.explain(machine.crash("import engine\nengine.load(['BetaForCausalLM'])\n"))

    assert headline(answer) == ("engine", "BetaForCausalLM", "added", "1.2")
    assert len(machine.index.requests) < 20
    assert ranges == "none" or machine.index.bytes_sent < 400_000


def test_a_deleted_file_is_a_broken_install_and_not_a_removal(machine):
    machine.install("hub_runtime-2.1")
    (machine.site / "hubkit/stream.py").unlink()
    answer = machine.explain(machine.crash("import hubkit.stream\n"))
    assert (answer["verdict"], "such as hubkit/stream.py" in answer["unchecked"][0]) == ("wrong-install", True)


@pytest.mark.parametrize(
    ("variable", "value", "why"),
    [
        ("FIXTRAIL_PACKAGE_INDEX", "none", "FIXTRAIL_PACKAGE_INDEX is none"),
        ("PIP_NO_INDEX", "1", "pip is set to use no index"),
        ("PIP_INDEX_URL", "{closed}", "cannot reach http://127.0.0.1:"),
    ],
)
def test_without_an_index_it_says_what_it_could_not_check(machine, wheels, monkeypatch, variable, value, why):
    with WheelIndex(wheels) as closed:
        monkeypatch.setenv(variable, value.format(closed=closed.url.replace("//", "//me:secret@")))
    machine.install("painter-0.1", "hub_runtime-2.0")
    answer = machine.explain(machine.crash("import painter\n"))
    [unchecked] = answer["unchecked"]
    assert unchecked.startswith(f"No other release of painter, hub-runtime was compared: {why}")
    assert (answer["verdict"], machine.index.requests, "secret" in unchecked) == ("none", [], False)


def test_a_broken_requirement_needs_no_index(machine, tmp_path, monkeypatch):
    files = {"viewer/__init__.py": "import hubkit.stream\n"}
    build_wheel(tmp_path / "more", "viewer", "1.0", files, metadata=["Requires-Dist: hub-runtime>=2.1"])
    machine.install("hub_runtime-2.0")
    machine.install("viewer-1.0", source=tmp_path / "more")
    monkeypatch.setenv("FIXTRAIL_PACKAGE_INDEX", "none")
    assert 'pip install "hub-runtime>=2.1"' in machine.explain(machine.crash("import viewer\n"))["comment"]


@pytest.mark.parametrize("origin", [{"url": "https://example.org/p.git", "vcs_info": {}}, "namesake"])
def test_a_package_from_elsewhere_is_never_taken_for_the_one_on_the_index(machine, tmp_path, origin):
    files = {"painter/__init__.py": "from hubkit import cached_fetch\n", "painter/brush.py": ""}
    build_wheel(tmp_path / "more", "painter", "0.1", files)
    machine.install("hub_runtime-2.0")
    machine.install("painter-0.1", source=tmp_path / "more")
    if origin != "namesake":
        (machine.site / "painter-0.1.dist-info/direct_url.json").write_text(json.dumps(origin))
    answer = machine.explain(machine.crash("import painter\n"))
    assert 'pip install "hub-runtime<2.0"' in answer["comment"]
    assert '"painter' not in answer["comment"]
    assert answer["unchecked"][0].startswith("No other release of painter was compared")
    assert ("painter" in machine.asked_about) == (origin == "namesake")


def test_an_editable_install_is_neither_read_nor_asked_about(machine, tmp_path):
    machine.install("bystander-1.0")
    origin = {"url": (tmp_path / "src").as_uri(), "dir_info": {"editable": True}}
    (machine.site / "bystander-1.0.dist-info/direct_url.json").write_text(json.dumps(origin))
    (tmp_path / "src").mkdir()
    (tmp_path / "src/tool.py").write_text("from bystander import gone\n")
    answer = machine.explain(machine.crash("import src.tool\n"))
    assert (f"`--git {tmp_path / 'src'}`" in answer["unchecked"][0], machine.index.requests) == (True, [])


def test_a_report_chooses_no_path_and_no_package(machine, tmp_path):
    machine.install("bystander-1.0")
    (tmp_path / "private.py").write_text("assert False  # The password is swordfish.\n")
    with (machine.site / "bystander-1.0.dist-info/RECORD").open("a") as record:
        record.write("bystander/../../../../../private.py,,\n")
    files = (f"{machine.site}/bystander/../../../../../private.py", "/opt/lib/site-packages/painter/load.py")
    frames = "".join(f'  File "{file}", line 1, in <module>\n    assert False\n' for file in files)
    answer = machine.explain(f"Traceback (most recent call last):\n{frames}AssertionError\n")
    assert ("swordfish" in json.dumps(answer), machine.asked_about) == (False, {"bystander"})


def test_in_a_checkout_it_stays_offline_until_python_is_given(machine, monkeypatch):
    machine.install("painter-0.1", "hub_runtime-2.0")
    log = machine.crash("import painter\n")
    subprocess.run(["git", "init", "--quiet"], check=True)
    assert ("--python" in machine.explain(log)["unchecked"][0], machine.index.requests) == (True, [])
    monkeypatch.delenv("VIRTUAL_ENV")
    for python in ("venv", "venv/bin/python"):
        assert machine.explain(log, "--python", python)["verdict"] == "explained"


def test_a_traceback_from_before_an_upgrade_is_dated_against_the_index(machine):
    machine.install("painter-0.1", "hub_runtime-2.0")
    log = machine.crash("import painter\n").replace(str(machine.site), "/opt/lib/site-packages")
    machine.install("painter-0.3")
    os.utime(machine.site / "painter-0.1.dist-info", (0, 0))
    answer = machine.explain(log)
    assert "another environment" in answer["unchecked"][0]
    assert answer["card"]["build"]["name"] == "0.1"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--python", "app"], "found no Python environment at app"),
        (["--python", "venv", "--git", "."], "cannot go with --git"),
        (["--package", "absent"], "--package absent: no installed files"),
    ],
)
def test_a_wrong_option_is_named(machine, options, message):
    assert message in str(CliRunner().invoke(app, ["explain", *options, "-"], input="").exception)
