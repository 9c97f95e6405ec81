"""Checks of this machine: git, the data folder, the model, and what is stored."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bot.cli.doctor.result import Result, counted, sentence
from bot.server.queue.jobs import JobQueue
from bot.stored_settings import settings_file
from bot.sync.progress import progress_of
from bot.workspace import Workspace
from index.git.remotes import is_remote
from index.search.embedder import Embedder
from index.store.repositories import Repository
from signatures.errors import FixtrailError

OLDEST_GIT = (2, 31)
"""The first that takes settings from the environment, which is how it gets a token."""
LOW_SPACE_BYTES = 10**9


def check_git() -> Result:
    mend = "Install git {}.{} or later, and put it on PATH.".format(*OLDEST_GIT)
    try:
        printed = subprocess.run(["git", "--version"], capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return Result("git", "problem", "git cannot be run.", mend)
    version = tuple(map(int, re.findall(r"\d+", printed)[:3]))
    name = f"Version {'.'.join(map(str, version))}"
    if version < OLDEST_GIT:
        return Result("git", "problem", f"{name} is too old to fetch private repositories.", mend)
    return Result("git", "ok", f"{name}.")


def check_folder(home: Path) -> Result:
    try:
        home.mkdir(parents=True, exist_ok=True, mode=0o700)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        mend = "Set FIXTRAIL_HOME to a folder that this user can write to."
        return Result("folder", "problem", f"Cannot write to {home}: {error.strerror}.", mend)
    free = shutil.disk_usage(home).free
    detail = f"{home}, with {free / 10**9:.1f} GB free."
    if free < LOW_SPACE_BYTES:
        return Result("folder", "warning", detail, "Free some space: git mirrors and the index grow here.")
    return Result("folder", "ok", detail)


def check_model(embedder: Embedder) -> Result:
    if not embedder.wanted:
        return Result("model", "ok", "Switched off: reports are matched by traceback and keywords.")
    if embedder.embed(["A sentence to prove that the model runs."]) is None:
        detail = f"Cannot load {embedder.name}, so reworded reports are missed. {sentence(embedder.problem or '')}"
        mend = "Let this machine reach huggingface.co once, or set FIXTRAIL_MODEL to a folder that holds the model."
        return Result("model", "warning", detail, mend)
    return Result("model", "ok", f"{embedder.name}.")


def check_stored(workspace: Workspace) -> Iterator[Result]:
    database = workspace.database
    yield Result("database", "ok", f"{'SQLite' if database.is_sqlite else 'PostgreSQL'}, at the current schema.")
    if set_aside := JobQueue(database).counts().get("set-aside"):
        detail = f"{counted(set_aside, 'job')} kept failing, and had to be set aside."
        yield Result("jobs", "warning", detail, "`fixtrail jobs` shows why, and retries them.")
    for repository in workspace.repositories.all():
        yield _check_repository(workspace, repository)


def _check_repository(workspace: Workspace, repository: Repository) -> Result:
    name, knowledge = repository.name, workspace.knowledge(repository)
    resume = "Leave `fixtrail serve` running." if repository.installation_id else f"Run `fixtrail sync {name}`."
    if (settings := settings_file(workspace, repository)) and settings.mistake:
        mend = "Correct .github/fixtrail.yml; `fixtrail settings` checks it before you push."
        return Result("repository", "warning", f"{name}: {sentence(settings.mistake)}", mend)
    if (progress := progress_of(workspace.database, repository)) and not progress.is_finished:
        return Result("repository", "warning", f"{name}: {progress.read:,} of {progress.total:,} threads read.", resume)
    if repository.git and is_remote(repository.git) and not workspace.mirror_path(repository).exists():
        return Result("repository", "warning", f"{name}: its code has not been fetched yet.", resume)
    sources = f"`fixtrail add {name} --git ... --wheels ...` says where its code is."
    try:
        releases = knowledge.codebase.releases()
    except FixtrailError as error:
        return Result("repository", "problem", f"{name}: {sentence(error)}", sources)
    if problem := knowledge.codebase.problem:
        return Result("repository", "warning", f"{name}: {sentence(problem)}", sources)
    issues = counted(len(knowledge.threads.numbers()), "issue")
    return Result("repository", "ok", f"{name}: {issues}, {counted(len(releases), 'release')}.")
