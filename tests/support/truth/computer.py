"""A reporter's computer: a virtual environment, a shell, and pip and git that reach only what a test made."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import venv
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement

from tests.support.truth import pip_server

OWNER_URL = "https://github.com/example/"


class Computer:
    """`OWNER_URL` leads to the folder `hosted`, and pip's index is `index_url`."""

    def __init__(self, folder, index_url):
        self.app, self.checkout, self.hosted = (Path(folder, name) for name in ("app", "src", "hosted"))
        self._venv, self._pip = Path(folder, "venv"), Path(folder, "pip")
        venv.EnvBuilder(symlinks=True).create(self._venv)
        self.site = next(self._venv.glob("lib/*/site-packages"))
        self.python = self._venv / "bin/python"
        self._environment = {
            "PATH": f"{self._venv / 'bin'}:{Path(shutil.which('git')).parent}:{os.defpath}",
            "HOME": str(folder),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": index_url,
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PIP_NO_CACHE_DIR": "1",
            "PIP_COMPILE": "0",
            "PIP_PROGRESS_BAR": "off",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ALLOW_PROTOCOL": "file",
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"url.{self.hosted.as_uri()}/.insteadOf",
            "GIT_CONFIG_VALUE_0": OWNER_URL,
        }

    def __enter__(self):
        self._pip.mkdir()
        (self._pip / "pip").symlink_to(Path(find_spec("pip").origin).parent)
        self._socket_folder = tempfile.TemporaryDirectory()  # A socket's path must be short.
        address = f"{self._socket_folder.name}/pip"
        client = shlex.join([sys.executable, "-IS", pip_server.__file__, address])
        (self._venv / "bin/pip").write_text(f'#!/bin/sh\nexec {client} "$@"\n')
        (self._venv / "bin/pip").chmod(0o755)
        command = [self.python, pip_server.__file__, "serve", address, self._pip]
        self._server = subprocess.Popen(command, env=self._environment, stdout=subprocess.PIPE)
        assert self._server.stdout.readline() == b"ready\n"
        return self

    def __exit__(self, *_):
        self._server.kill()
        self._server.communicate()
        self._socket_folder.cleanup()

    def clear(self):
        for folder in (self.site, self.app, self.checkout):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()

    def shell(self, command, folder=None, **environment):
        """Returns None where the command succeeds, and otherwise its error output."""
        options = {"cwd": folder or self.app, "env": self._environment | environment, "timeout": 300}
        done = subprocess.run(command, shell=True, capture_output=True, text=True, check=False, **options)
        return done.stderr or "failed" if done.returncode else None

    def run(self, files):
        """Writes the reporter's own files, and runs `main.py`."""
        for name, text in files.items():
            (self.app / name).write_text(text)
        return self.shell("exec python main.py")

    def installed(self):
        return {each.name: each.version for each in distributions(path=[str(self.site)])}

    def requirements(self, package, extra=""):
        """What an installed package requires here, by its own metadata."""
        (found,) = distributions(name=package, path=[str(self.site)])
        needs = map(Requirement, found.requires or ())
        return [need for need in needs if need.marker is None or need.marker.evaluate({"extra": extra})]

    def broken(self, extra=""):
        """The pairs of a package and a requirement of it that is not met."""
        installed = self.installed()
        needs = ((package, need) for package in installed for need in self.requirements(package, extra))
        return {
            (package, need.name)
            for package, need in needs
            if need.name not in installed or installed[need.name] not in need.specifier
        }
