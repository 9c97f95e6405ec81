"""Time to ready, and memory, each in a process of its own beside one that only loads the model. Linux only."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.scale.filling import open_home
from benchmarks.scale.project import Project
from benchmarks.scale.rows import Row, children_of, elapsed, within
from benchmarks.scale.searching import new_reports, verdict_on
from index.search.embedder import Embedder
from tests.support.server_process import ServerProcess

MOST_EXTRA_MEGABYTES = 1000
DIAGNOSES = 100
LOAD_THE_MODEL = "import os, sys; from index.search.embedder import Embedder as E; os._exit(not E(sys.argv[1]).load())"


def start_rows(home: Path, model: str, size: int) -> Iterator[Row]:
    alone = elapsed(subprocess.check_call, [sys.executable, "-c", LOAD_THE_MODEL, model])
    before = _last_change(home)
    ready = _until_ready(home, model)
    if _last_change(home) != before:
        raise RuntimeError("starting the server indexed or embedded something again")
    yield within(f"Start to ready at {size:,}", ready, alone, 2)


def _until_ready(home: Path, model: str) -> float:
    environment = {"FIXTRAIL_HOME": str(home), "FIXTRAIL_MODEL": model, "FIXTRAIL_APP_ID": ""}
    started = time.perf_counter()
    with ServerProcess(environment, home / "server.log"):
        return time.perf_counter() - started


def memory_rows(homes: dict[str, tuple[Path, int]], project: Project, model: str) -> Iterator[Row]:
    """`homes` maps a description to a data folder and the size of each repository in it."""
    alone = _in_new_process(_model_alone, project, model)
    for name, (home, size) in homes.items():
        used = _in_new_process(_after_diagnoses, home, size, project, model)
        figures = f"{used:,.0f} MB", f"{alone:,.0f} MB", f"{used - alone:,.0f} MB more"
        yield Row(f"Memory, {name}", *figures, "under 1 GB more", used - alone < MOST_EXTRA_MEGABYTES)


def _last_change(home: Path) -> int:
    with open_home(home, Embedder("none")) as workspace:
        documents = workspace.knowledge(workspace.repositories.all()[0]).documents
        return max(row.change for rows in documents.changes_since(0) for row in rows)


def _in_new_process(work: Callable[..., float], *arguments: object) -> float:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _model_alone(project: Project, model: str) -> float:
    embedder = Embedder(model)
    for sample in new_reports(project, 1000, 10):
        embedder.embed([sample.body])
    return _megabytes(os.getpid())


def _after_diagnoses(home: Path, size: int, project: Project, model: str) -> float:
    with open_home(home, Embedder(model)) as workspace:
        repositories = workspace.repositories.all()
        for position, sample in enumerate(new_reports(project, size, DIAGNOSES)):
            verdict_on(workspace.knowledge(repositories[position % len(repositories)]), sample)
        return _megabytes(os.getpid())


def _megabytes(process: int) -> float:
    """Of a process and its git children, leaving out mapped files, which the kernel shares and can drop."""
    status = Path(f"/proc/{process}/status").read_text()
    own = int(status.partition("RssAnon:")[2].split()[0]) / 1024 if "RssAnon:" in status else 0
    return own + sum(map(_megabytes, children_of(process)))
