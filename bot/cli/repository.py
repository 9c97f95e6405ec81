"""`add` and `import`: telling fixtrail about a repository."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.output import JsonFlag, console, messages, print_json, progress_bars
from bot.cli.workspace import RepositoryName, open_workspace
from signatures.errors import FixtrailError

if TYPE_CHECKING:
    from index.knowledge import Knowledge
    from index.store.repositories import RepositoryFields

_IMPORT_BATCH = 500
_PROBLEMS_SHOWN = 20


def add(
    name: RepositoryName,
    git: Annotated[str | None, typer.Option(metavar="DIR|URL", help="Its git history; only ever read.")] = None,
    wheels: Annotated[
        str | None, typer.Option(metavar="DIR|URL", help="A folder of wheels, or a simple index.")
    ] = None,
    package: Annotated[str | None, typer.Option(metavar="NAME", help="Its package, if that is not detected.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Register a repository, or change where its code is."""
    from bot.sync.mirror import update_mirror
    from bot.workspace import is_remote
    from index.code.codebase import Codebase

    fields: RepositoryFields = {"package": package} if package else {}
    if git:
        fields["git"] = git if is_remote(git) else _folder(git, "--git")
    if wheels:
        fields["wheels"] = wheels if is_remote(wheels) else _folder(wheels, "--wheels")
    with open_workspace() as workspace:
        if git and not is_remote(git):
            # Fail before anything is stored, if the folder is not a repository.
            trial = Codebase(
                git=Path(git).expanduser(), wheels=None, package=None, cache=workspace.settings.home / "cache"
            )
            trial.releases()
            trial.close()
        repository = workspace.repositories.add(name, **fields)
        if git and is_remote(git):
            update_mirror(workspace, repository, any_host=True)
        knowledge = workspace.knowledge(repository)
        releases = [release.version for release in knowledge.codebase.releases()]
        if problem := knowledge.codebase.problem:
            messages.print(f"fixtrail: {problem}")
        if as_json:
            print_json({"repository": name, "package": knowledge.package, "releases": releases})
        elif releases:
            console.print(f"Added {name}: package {knowledge.package}, {len(releases)} releases up to {releases[-1]}.")
        else:
            console.print(f"Added {name}, with no releases known. What its threads say will be used for versions.")


def import_threads(
    name: RepositoryName,
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="JSON or JSON Lines, gzipped or not.")],
    as_json: JsonFlag = False,
) -> None:
    """Load issues and pull requests from files. Importing again costs only what changed."""
    problems: list[str] = []
    with open_workspace() as workspace, progress_bars() as progress:
        knowledge = workspace.knowledge(workspace.repositories.named(name))
        counts = []
        for file in files:
            before = len(problems)
            read, changed = _load(knowledge, file, problems)
            counts.append({"file": file, "read": read, "changed": changed, "skipped": len(problems) - before})
            progress("Loading", len(counts), len(files))
        knowledge.update_index(progress)
    for problem in problems[:_PROBLEMS_SHOWN]:
        messages.print(f"fixtrail: {problem}", soft_wrap=True)
    if len(problems) > _PROBLEMS_SHOWN:
        messages.print(f"fixtrail: and {len(problems) - _PROBLEMS_SHOWN} more like these")
    for count in counts:
        if as_json:
            print_json(count)
        else:
            console.print(
                "{file}: {read} read, {changed} new or changed, {skipped} skipped.".format(**count), soft_wrap=True
            )
    if any(count["skipped"] and not count["read"] for count in counts):
        raise typer.Exit(1)


def _load(knowledge: "Knowledge", file: str, problems: list[str]) -> tuple[int, int]:
    from index.threads.importer import read_threads

    threads = read_threads(file, knowledge.repository.name, problems.append)
    read = changed = 0
    while batch := list(islice(threads, _IMPORT_BATCH)):
        read += len(batch)
        changed += len(knowledge.threads.save(batch))
    return read, changed


def _folder(given: str, option: str) -> str:
    folder = Path(given).expanduser()
    if not folder.is_dir():
        raise FixtrailError(f"{option} {given}: no such folder")
    return str(folder.resolve())
