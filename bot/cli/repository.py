"""`add` and `import`: telling fixtrail about a repository."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.output import JsonFlag, console, messages, print_json, progress_bars
from bot.cli.sources import DependencyOption, existing_folder, package_name, read_dependencies
from bot.cli.workspace import RepositoryName, open_workspace
from signatures.errors import FixtrailError

if TYPE_CHECKING:
    from bot.workspace import Workspace
    from index.knowledge import Knowledge
    from index.store.repositories import RepositoryFields


def add(
    name: RepositoryName,
    git: Annotated[str | None, typer.Option(metavar="DIR|URL", help="Its git history; only ever read.")] = None,
    wheels: Annotated[
        str | None, typer.Option(metavar="DIR|URL", help="A folder of wheels, or a simple index.")
    ] = None,
    package: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its package or program, if that is not detected.")
    ] = None,
    dependencies: DependencyOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Register a repository, or change where its code is."""
    with open_workspace() as workspace:
        before = workspace.repositories.find(name)
        fields = _checked_fields(workspace, git, wheels, package)
        if dependencies:
            fields["dependencies"] = (before.dependencies if before else {}) | read_dependencies(dependencies)
        verb = "Updated" if before else "Added"
        knowledge = _register(workspace, name, fields)
        releases = [release.version for release in knowledge.codebase.releases()]
        others = {
            each.package: [release.version for release in each.releases()] for each in knowledge.codebase.siblings
        }
        if problem := knowledge.codebase.problem:
            messages.print(f"fixtrail: {problem}", soft_wrap=True)
        if as_json:
            print_json({"repository": name, "package": knowledge.package, "releases": releases, "packages": others})
            return
        if releases:
            count = f"{len(releases)} releases up to" if len(releases) > 1 else "one release,"
            kind = "package" if knowledge.codebase.is_python_package else "program"
            console.print(f"{verb} {name}: {kind} {knowledge.codebase.title}, {count} {releases[-1]}.", soft_wrap=True)
        else:
            console.print(f"{verb} {name}. No releases are known, so versions come from its threads.", soft_wrap=True)
        for other, versions in others.items():
            console.print(
                f"It also builds {other}, {f'up to {versions[-1]}' if versions else 'with no known release'}."
            )


def import_threads(
    name: RepositoryName,
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="JSON or JSON Lines, gzipped or not; - is standard input.")
    ],
    as_json: JsonFlag = False,
) -> None:
    """Load issues and pull requests from files. Importing again costs only what changed."""
    from bot.cli.importing import FileImport

    if Path(name).is_file():
        raise FixtrailError(f"{name} is a file; the repository comes first: fixtrail import OWNER/NAME FILE...")
    with open_workspace() as workspace, progress_bars() as progress:
        knowledge = workspace.knowledge(workspace.repositories.named(name))
        run = FileImport(knowledge, files, progress)
        try:
            run.load()
            knowledge.update_index(progress)
        except KeyboardInterrupt:
            messages.print("Stopped. What was loaded is kept: run the same command to go on.", soft_wrap=True)
            raise typer.Exit(130) from None
    run.report(as_json=as_json)
    if run.has_failed:
        raise typer.Exit(1)


def _checked_fields(
    workspace: "Workspace", git: str | None, wheels: str | None, package: str | None
) -> "RepositoryFields":
    from bot.sync.mirror import check_git_url
    from index.git.remotes import is_remote

    fields: RepositoryFields = {}
    if git is not None:
        if is_remote(git):
            check_git_url(git, workspace.settings, any_host=True)
        fields["git"] = git if is_remote(git) else existing_folder(git, "--git")
    if wheels is not None:
        is_index = wheels.lower().startswith(("http://", "https://"))
        if is_remote(wheels) and not is_index:
            raise FixtrailError("--wheels takes a folder, or the http or https URL of a package index")
        fields["wheels"] = wheels if is_index else existing_folder(wheels, "--wheels")
    if package is not None:
        fields["package"] = package_name(package, "--package")
    return fields


def _register(workspace: "Workspace", name: str, fields: "RepositoryFields") -> "Knowledge":
    """Where the code cannot be read, the registration is left as it was."""
    from bot.sync.mirror import update_dependencies, update_mirror

    before = workspace.repositories.find(name)
    repository = workspace.repositories.add(name, **fields)
    try:
        if "git" in fields:
            update_mirror(workspace, repository, any_host=True)
        knowledge = workspace.knowledge(repository)
        knowledge.codebase.releases()
        if "dependencies" in fields:
            update_dependencies(workspace, repository, any_host=True)
            for codebase in filter(None, map(knowledge.packages.dependency, repository.dependencies)):
                codebase.releases()
    except FixtrailError:
        if before:
            workspace.repositories.add(before.name, **{field: getattr(before, field) for field in fields})
        else:
            workspace.forget(repository)
        raise
    return knowledge
