"""Small real programs in C++, Go and Rust, compiled from any commit of a `GitRepository` and run.

repository.commit("Start", {"CMakeLists.txt": "project(acme)", "src/main.cpp": MAIN})
repository.tag("b1")
output = run_program(repository, "b1", "--flag")

Each distinct set of sources is compiled once in a test run. Without its compiler a test is skipped, except that CI
must have one for C++. Include C headers only: `<string>` alone adds half a second.
"""

import atexit
import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

_SOURCES = (".cpp", ".h", ".go", ".mod", ".rs")


def run_program(repository, at, *arguments):
    """Returns what the program printed, on both streams. The language follows from the commit's files."""
    paths = [path for path in repository.git("ls-tree", "-r", "--name-only", at).split("\n") if path.endswith(_SOURCES)]
    program = _compiled(tuple((path, repository.read(path, at)) for path in paths))
    done = subprocess.run(
        [f"./{program.name}", *arguments],
        cwd=program.parent,
        env={"LC_ALL": "C"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=30,
    )
    return done.stdout


@cache
def _compiled(files):
    folder = Path(tempfile.mkdtemp(prefix="acme-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for path, text in files:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    command = _command([path for path, _ in files])
    if shutil.which(command[0]) is None:
        is_required = command[0] == "g++" and os.environ.get("CI") == "true"
        (pytest.fail if is_required else pytest.skip)(f"{command[0]} is not installed")
    offline = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}
    done = subprocess.run(command, cwd=folder, env=os.environ | offline, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder / "acme.bin"


def _command(paths):
    if "go.mod" in paths:
        return ["go", "build", "-o", "acme.bin", "."]
    if "src/main.rs" in paths:
        return ["rustc", "--edition=2021", "-o", "acme.bin", "src/main.rs"]
    return ["g++", "-w", "-I.", "-o", "acme.bin", *(path for path in paths if path.endswith(".cpp"))]
