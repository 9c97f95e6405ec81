"""Fills large indexes with generated threads and random vectors: embedding 100,000 reports would take too long."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.scale.project import HEADINGS, PACKAGE, Project, thread_of
from bot.checks.question import Question
from bot.diagnosis.diagnose import diagnose
from bot.settings.operator import OperatorSettings
from bot.settings.repository import RepositorySettings
from bot.workspace import Workspace
from index.knowledge import Knowledge
from index.search.boilerplate import REPEATS, line_keys
from index.search.embedder import Embedder, Vectors
from index.search.indexer import index_version
from index.search.profile import analyse
from index.store.documents import Document
from index.threads.model import Thread
from signatures import Report, parse_report

REPORTS_PER_BUG = 5
_BATCH = 500


class RandomVectors(Embedder):
    """Stands in for the model, under its name, while an index is filled."""

    def __init__(self, name: str, width: int) -> None:
        super().__init__(name)
        self._width = width
        self._draw = np.random.default_rng(0)

    def embed(self, texts: Sequence[str]) -> Vectors:
        vectors = self._draw.standard_normal((len(texts), self._width), np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def open_home(home: Path, embedder: Embedder) -> Workspace:
    workspace = Workspace(OperatorSettings(home=home, database_url=None, model=embedder.name))
    workspace.embedder = embedder
    return workspace


def register(workspace: Workspace, project: Project, suffix: str = "") -> Knowledge:
    repository = workspace.repositories.add(f"bench/{PACKAGE}{suffix}", git=str(project.path), package=PACKAGE)
    return workspace.knowledge(repository)


def fill(home: Path, project: Project, model: str, width: int, issues: int, repositories: int = 1) -> None:
    with open_home(home, RandomVectors(model, width)) as workspace:
        every = [register(workspace, project, str(position or "")) for position in range(repositories)]
        generated = _generated(project, issues)
        while batch := list(islice(generated, _BATCH)):
            threads, documents = zip(*batch, strict=True)
            for knowledge in every:
                read_at = knowledge.documents.thread_changes(knowledge.threads.save(threads))
                knowledge.documents.save(documents, (), read_at, index_version(PACKAGE))
        for knowledge in every:
            knowledge.update_index()
        if repositories > 1:
            _share_git_cache(workspace, every, project)


def _share_git_cache(workspace: Workspace, every: Sequence[Knowledge], project: Project) -> None:
    """They all have one history, so reading its diffs once is enough."""
    sample = project.sample(0, 1)
    diagnose(every[0], Question(sample.title, sample.words), RepositorySettings())
    first, *others = (workspace.cache_path(knowledge.repository) for knowledge in every)
    for folder in others:
        shutil.copytree(first, folder, ignore=shutil.ignore_patterns("subjects.*"), dirs_exist_ok=True)


def _generated(project: Project, issues: int) -> Iterator[tuple[Thread, Document]]:
    """Each bug's traceback is parsed once, which saves most of the time."""
    parsed: dict[int | None, Report] = {}
    template = line_keys(HEADINGS)
    for number in range(1, issues + 1):
        sample = project.sample(number, issues // REPORTS_PER_BUG)
        if sample.bug not in parsed:
            parsed[sample.bug] = parse_report(sample.traceback, package=PACKAGE)
        thread = thread_of(sample, number, issues)
        traceback = parsed[sample.bug]
        report = replace(traceback, title=sample.title, prose=f"{HEADINGS}{sample.words}\n{traceback.prose}")
        found = analyse(report, thread.author.login, lambda lines: [REPEATS * (line in template) for line in lines])
        stored = found.terms.tobytes(), found.profile.to_json(), found.summary
        yield thread, Document(number, 0, "issue", thread.created_at, "generated", *stored)
