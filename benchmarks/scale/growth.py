"""The first diagnosis on a history, beside that on one with a tenth of the commits, tags or release branch."""

import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.scale.filling import open_home
from benchmarks.scale.project import PACKAGE, commit_text
from benchmarks.scale.rows import Row, timed, within
from bot.checks.question import Question
from bot.diagnosis.diagnose import diagnose
from bot.settings.repository import RepositorySettings
from index.search.embedder import NO_MODEL, Embedder

MOST_GROWTH = 12
_FILES = 200
_CRASHES = 'def run(options):\n    return options["block_size"]\n'
_REPORT = f"""\
Traceback (most recent call last):
  File "/env/site-packages/{PACKAGE}/part0.py", line 2, in run
    return options["block_size"]
KeyError: 'block_size'
"""


@dataclass(frozen=True)
class Shape:
    commits: int = 1000
    tags: int = 10
    branch: int = 1
    """Commits on a release branch that starts at the first commit."""


_SMALL = {"commits": Shape(), "tags": Shape(tags=100), "branch": Shape(commits=100, branch=1000)}
_WORDS = {"commits": "commits", "tags": "tags", "branch": "commits on a release branch"}


def growth_rows() -> Iterator[Row]:
    first_diagnosis_seconds(Shape(commits=10))  # Loads the libraries.
    for part, small in _SMALL.items():
        size = getattr(small, part)
        seconds = [first_diagnosis_seconds(shape) for shape in (replace(small, **{part: 10 * size}), small)]
        yield within(f"First diagnosis with {10 * size:,} {_WORDS[part]}, against {size:,}", *seconds, MOST_GROWTH)


def first_diagnosis_seconds(shape: Shape) -> float:
    with tempfile.TemporaryDirectory() as folder, open_home(Path(folder, "home"), Embedder(NO_MODEL)) as workspace:
        git = f"{folder}/project.git"
        subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", git], check=True)
        subprocess.run(["git", "-C", git, "fast-import", "--quiet"], input="".join(_stream(shape)).encode(), check=True)

        def diagnose_first() -> None:
            knowledge = workspace.knowledge(workspace.repositories.add("bench/growing", git=git, package=PACKAGE))
            if not diagnose(knowledge, Question("It stops", _REPORT), RepositorySettings()).build.releases:
                raise RuntimeError("the traceback was not dated")

        return timed(diagnose_first)


def _stream(shape: Shape) -> Iterator[str]:
    def change(position: int, branch: str) -> str:
        files = {f"{PACKAGE}/part{position % _FILES}.py": f"{_CRASHES}\n\nLIMIT = {position}\n"}
        return commit_text(position, f"Raise a limit (#{position})", files, branch)

    start = {"pyproject.toml": f'[project]\nname = "{PACKAGE}"\n', f"{PACKAGE}/__init__.py": ""}
    yield commit_text(0, "Start", start | {f"{PACKAGE}/part0.py": _CRASHES})
    yield from (change(position, "main") for position in range(1, shape.commits + 1))
    for tag in range(shape.tags):
        yield f"reset refs/tags/v1.{tag}.0\nfrom :{tag * shape.commits // shape.tags + 1}\n"
    yield "reset refs/heads/stable\nfrom :1\n"
    yield from (change(shape.commits + position, "stable") for position in range(1, shape.branch + 1))
    yield "reset refs/tags/v1.0.1\nfrom refs/heads/stable\n"
