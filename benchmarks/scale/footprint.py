"""Time to ready, and memory, each in a process of its own beside one that only loads the model. Linux only."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import requests

from benchmarks.scale.filling import open_home
from benchmarks.scale.project import Project
from benchmarks.scale.released import CURRENT, Source
from benchmarks.scale.rows import Row, timed, within
from benchmarks.scale.searching import new_reports, verdict_on
from benchmarks.webhooks import resident_mb
from index.search.embedder import Embedder
from tests.support.server_process import ServerProcess
from tests.support.waiting import wait_until

MOST_EXTRA_MEGABYTES = 1000
DIAGNOSES = 100
LOAD_THE_MODEL = "import os, sys; from index.search.embedder import Embedder as E; os._exit(not E(sys.argv[1]).load())"


def start_rows(home: Path, model: str, size: int, released: Source, released_home: Path) -> Iterator[Row]:
    alone = timed(subprocess.check_call, [sys.executable, "-c", LOAD_THE_MODEL, model])
    before = _last_change(home)
    ready, used = _until_ready(CURRENT, home, model)
    if _last_change(home) != before:
        raise RuntimeError("starting the server indexed or embedded something again")
    yield within(f"Start to ready at {size:,}", ready, alone, 2)
    _, then = _until_ready(released, released_home, model)
    figures = f"{used:,.0f} MB", f"{then:,.0f} MB", f"{used / then:.2g}x"
    yield Row(f"The server's memory at {size:,}", *figures, "at most 0.75x", used <= 0.75 * then)


def _until_ready(source: Source, home: Path, model: str) -> tuple[float, float]:
    """Seconds, and all resident megabytes."""
    environment = {"FIXTRAIL_HOME": str(home), "FIXTRAIL_MODEL": model, "FIXTRAIL_APP_ID": ""} | source.environment
    started = time.perf_counter()
    with ServerProcess(environment, home / "server.log") as server:
        wait_until(lambda: requests.get(f"{server.url}/readyz", timeout=30).ok, what="the server to be ready")
        return time.perf_counter() - started, resident_mb(server.process.pid)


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
    children = [int(n) for file in Path(f"/proc/{process}/task").glob("*/children") for n in file.read_text().split()]
    return own + sum(map(_megabytes, children))
