"""Embedding, a first diagnosis and a digest, each beside the same work done by the first release."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.scale.project import PACKAGE, SPAN, START, Project
from benchmarks.scale.released import CURRENT, Source
from benchmarks.scale.rows import Row, within
from index.search.embedder import NO_MODEL

TEXTS = 200
_FILL = """
import sys
from pathlib import Path
from benchmarks.scale.filling import fill
from benchmarks.scale.project import Project
home, model, width, size = sys.argv[1:]
fill(Path(home), Project(Path(home + ".git")), model, int(width), int(size))
"""
_EMBED = """
import json, sys, time
from index.search.embedder import Embedder
embedder, texts = Embedder(sys.argv[1]), json.load(open(sys.argv[2]))
embedder.embed(texts[:4])
started = time.perf_counter()
assert len(embedder.embed(texts)) == len(texts)
print(time.perf_counter() - started)
"""


def fill_with(source: Source, home: Path, model: str, width: int, size: int) -> None:
    """A release opens only the databases of its own time, so it fills one itself."""
    source.python(_FILL, home, model, width, size)


def embedding_row(released: Source, project: Project, model: str, folder: Path) -> Row:
    file = folder / "texts.json"
    file.write_text(json.dumps([project.sample(seed, TEXTS).words for seed in range(TEXTS)]))
    now, then = (float(source.python(_EMBED, model, file)) for source in (CURRENT, released))
    return within(f"Embedding {TEXTS} reports", now, then, 0.5)


def first_diagnosis_rows(released: Source, git: Path, package: str, report: Path, folder: Path) -> Iterator[Row]:
    def seconds(source: Source, home: Path) -> float:
        source.seconds(home, NO_MODEL, "add", "bench/first", "--git", git, "--package", package)
        return source.seconds(home, NO_MODEL, "diagnose", "bench/first", report)

    then = seconds(released, folder / "first-released")
    yield within("The first diagnosis on a history", seconds(CURRENT, folder / "first"), then, 0.33)
    yield within("The same, once its changes are read ahead", seconds(CURRENT, folder / "first"), then, 0.33)


def digest_row(released: Source, home: Path, released_home: Path, model: str, size: int) -> Row:
    command = "digest", f"bench/{PACKAGE}", "--week", (START + SPAN * 0.985).date()
    now, then = CURRENT.seconds(home, model, *command), released.seconds(released_home, model, *command)
    return within(f"Digest at {size:,}", now, then, 0.1)
