"""Read what the interpreter, Rich and pytest really print."""

import subprocess
import sys

import pytest

from signatures import parse_report

LIBRARY = """\
import os, signal

def look_up(table):
    return table["gate"]

def crash():
    os.kill(os.getpid(), signal.SIGSEGV)
"""

SCRIPTS = {
    "plain": "look_up({})",
    "chain": "try:\n    look_up({})\nexcept KeyError as error:\n    raise RuntimeError('no layer') from error",
    "task group": (
        "import asyncio\nasync def work():\n    look_up({})\n"
        "async def main():\n    async with asyncio.TaskGroup() as group:\n        group.create_task(work())\n"
        "asyncio.run(main())"
    ),
    "process pool": (
        "from concurrent.futures import ProcessPoolExecutor\n"
        "if __name__ == '__main__':\n    ProcessPoolExecutor(1).submit(look_up, {}).result()"
    ),
    "logging": (
        "import logging\nlogging.basicConfig(format='%(asctime)s - %(name)s - %(levelname)s - %(message)s')\n"
        "try:\n    look_up({})\nexcept KeyError:\n    logging.exception('failed')"
    ),
    "rich": "import rich.traceback\nrich.traceback.install(width=60)\nlook_up({})",
    "rich with locals": "import rich.traceback\nrich.traceback.install(show_locals=True)\nlook_up({})",
}


@pytest.fixture
def run(tmp_path):
    site = tmp_path / "site-packages"
    (site / "quill").mkdir(parents=True)
    (site / "quill" / "layers.py").write_text(LIBRARY)

    def run(script, *arguments):
        (tmp_path / "demo.py").write_text(f"from quill.layers import *\n{script}\n")
        environment = {"PYTHONPATH": str(site), "PYTHONUTF8": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        command = [sys.executable, *arguments, "demo.py"]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
        return parse_report(done.stdout + done.stderr).failure

    return run


def assert_is_the_look_up(failure):
    innermost = failure.frames[-1]
    assert (failure.type, failure.message) == ("KeyError", "'gate'")
    assert (innermost.file, innermost.line, innermost.source) == ("quill/layers.py", 4, 'return table["gate"]')
    assert failure.fingerprint.stack == ("quill/layers.py:look_up",)


@pytest.mark.parametrize("name", SCRIPTS)
def test_script(run, name):
    assert_is_the_look_up(run(SCRIPTS[name]))


@pytest.mark.parametrize("style", ["long", "short", "native"])
def test_pytest(run, style):
    assert_is_the_look_up(run("def test_it():\n    look_up({})", "-m", "pytest", f"--tb={style}"))


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_faulthandler(run):
    no_core_file = "import resource\nresource.setrlimit(resource.RLIMIT_CORE, (0, 0))"
    failure = run(f"{no_core_file}\ncrash()", "-X", "faulthandler")
    assert (failure.type, failure.message) == (None, "Segmentation fault")
    assert failure.fingerprint.stack == ("quill/layers.py:crash",)
