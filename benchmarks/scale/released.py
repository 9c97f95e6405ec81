"""The first release's code, taken from this repository's history, as a reference that runs in the same benchmark."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

RELEASED = "250f3bd"
_ROOT = Path(__file__).parents[2]
_COMMAND = "from bot.cli.main import main; main()"


@dataclass(frozen=True)
class Source:
    """A copy of fixtrail, run in a process of its own."""

    folder: Path

    @property
    def environment(self) -> dict[str, str]:
        offline = {"FIXTRAIL_DATABASE_URL": "", "FIXTRAIL_PACKAGE_INDEX": "none"}
        return {"PYTHONPATH": str(self.folder), "PYTHONSAFEPATH": "1", **offline}

    def python(self, code: str, *arguments: object, **variables: str) -> str:
        environment = os.environ | self.environment | variables
        command = [sys.executable, "-c", code, *map(str, arguments)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr[-2000:])
        return done.stdout

    def seconds(self, home: Path, model: str, *arguments: object) -> float:
        """Of one `fixtrail` command, from the start of its process."""
        started = time.perf_counter()
        self.python(_COMMAND, *arguments, FIXTRAIL_HOME=str(home), FIXTRAIL_MODEL=model)
        return time.perf_counter() - started


CURRENT = Source(_ROOT)


def released(folder: Path) -> Source:
    folder.mkdir()
    archive = subprocess.run(["git", "-C", _ROOT, "archive", RELEASED], check=True, capture_output=True).stdout
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    shutil.copytree(Path(__file__).parent, folder / "benchmarks" / "scale", dirs_exist_ok=True)
    return Source(folder)
