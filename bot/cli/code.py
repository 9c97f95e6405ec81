"""The commands about code, which need no set-up: `which-version` and `contains`."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.table import Table
from rich.text import Text

from bot.cli.output import JsonFlag, console, messages, print_json
from bot.cli.sources import DependencyOption, read_dependencies
from bot.render.evidence import in_english
from bot.settings.home import cache_folder
from index.code.facts import Build, Containment, Fix, Stretch
from signatures.errors import FixtrailError

if TYPE_CHECKING:
    from index.code.codebase import Codebase

GitOption = Annotated[
    Path | None, typer.Option("--git", metavar="DIR", help="A clone or a bare repository. Default: the current folder.")
]
WheelsOption = Annotated[
    str | None, typer.Option("--wheels", metavar="DIR|URL", help="A folder of wheels, or a package index.")
]
PackageOption = Annotated[
    str | None, typer.Option("--package", metavar="NAME", help="The package's name, where it is not detected.")
]

_PULL = re.compile(r"#(\d{1,9})|(\d{1,6})|https?://\S*?/([\w.-]+/[\w.-]+)/pull/(\d{1,9})(?:[/?#]\S*)?")
_COMMIT = re.compile(r"(?:https?://\S+/commit/)?([0-9a-f]{7,64})(?:[/?#]\S*)?", re.IGNORECASE)
_MOST_RELEASES_ASKED = 200
_SAMPLES = 16
_ANSWER_STYLES = {"contains": "green", "lacks": "red", "unknown": "yellow"}
_AGREEMENTS = {
    "agrees": "The traceback agrees with the stated version.",
    "contradicts": "The traceback contradicts the stated version.",
    "patched": "The traceback fits no known code.",
    "stated-only": "No traceback confirms it.",
}


def which_version(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Reports or logs; - is standard input.")],
    git: GitOption = None,
    wheels: WheelsOption = None,
    package: PackageOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Tell which releases and commits a traceback came from."""
    from bot.cli.reports import read_report
    from signatures import parse_report

    table = _table("Report", "Stated", "Runs", "Evidence")
    with open_codebase(git, wheels, package) as codebase:
        for name in files:
            report = read_report(name)
            build = codebase.identify(parse_report(report.body, report.title, codebase.package))
            if as_json:
                print_json(_build_record(build))
            else:
                table.add_row(report.name, build.stated or "-", _describe_build(build), _explain_build(build))
    if not as_json:
        console.print(table)


def contains(
    fix: Annotated[str, typer.Argument(metavar="FIX", help="A pull request (814, '#814' or its URL) or a commit.")],
    versions: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[VERSION]...",
            help="Versions, commits or branches. Default: the releases where the answer changes, and the latest.",
        ),
    ] = None,
    git: GitOption = None,
    wheels: WheelsOption = None,
    package: PackageOption = None,
    dependencies: DependencyOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Tell whether versions have a fix, counting backports and reverts."""
    wanted = read_fix(fix)
    table = _table("Version", "Answer", "Move to", "Evidence")
    with open_codebase(git, wheels, package, dependencies or ()) as codebase:
        for record in containment_records(codebase, wanted, versions):
            if as_json:
                print_json(record)
            else:
                answer = Text(record["answer"], _ANSWER_STYLES[record["answer"]])
                move_to = record["recommended"] if record["answer"] == "lacks" else None
                table.add_row(record["version"], answer, move_to or "-", _plain(record["evidence"]))
        if not as_json:
            console.print(table)
            console.print(_summarise(codebase, wanted), end="")


def containment_records(codebase: "Codebase", fix: Fix, versions: list[str] | None) -> Iterator[dict[str, Any]]:
    _check_repository(codebase, fix)
    for version in versions or _turning_points(codebase, fix):
        build, name = _build_named(codebase, version)
        found = codebase.contains(fix, build)
        yield {
            "version": name,
            "answer": found.answer,
            "first_release": found.first_release,
            "recommended": found.recommended,
            "evidence": _explain_containment(build, found),
        }


def read_fix(text: str) -> Fix:
    """Several parts are separated by commas. A URL is only read, never opened."""
    pulls, commits, repositories = [], [], set()
    for part in map(str.strip, text.split(",")):
        if pull := _PULL.fullmatch(part):
            pulls.append(int(pull[1] or pull[2] or pull[4]))
            repositories.update([pull[3].lower()] if pull[3] else [])
        elif commit := _COMMIT.fullmatch(part):
            commits.append(commit[1].lower())
        else:
            raise FixtrailError(f"{part!r} is not a pull request (814, '#814' or its URL) or a commit hash")
    if len(repositories) > 1:
        raise FixtrailError(f"the pull requests are of several repositories: {', '.join(sorted(repositories))}")
    return Fix(tuple(pulls), tuple(commits), repository=next(iter(repositories), None))


def _check_repository(codebase: "Codebase", fix: Fix) -> None:
    """Refuse another repository's pull request: its number would name an unrelated change here."""
    from index.code.layout import letters_of
    from index.git.remotes import remote_repositories

    if fix.repository is None or codebase.history is None or codebase.carrying(fix):
        return
    git = codebase.history.git
    remotes = remote_repositories(git)
    names = (codebase.package or "", git.folder.name.removesuffix(".git"))
    is_namesake = letters_of(fix.repository.partition("/")[2]) in map(letters_of, names)
    if fix.repository not in remotes and (remotes or not is_namesake):
        raise FixtrailError(
            f"that pull request is of {fix.repository}, and this is a clone of {' and '.join(remotes) or names[0]}; "
            "if they are the same project, give the number alone"
        )


def _turning_points(codebase: "Codebase", fix: Fix) -> list[str]:
    """The tagged releases on both sides of each change of the answer, and the latest release."""
    releases = codebase.releases()
    if not releases:
        raise FixtrailError("found no releases: fetch the tags, give --wheels, or name a version or commit")
    versions = [release.version for release in releases if release.commit or release is releases[-1]]
    answer = cache(lambda at: codebase.contains(fix, codebase.build_of(versions[at])).answer)
    asked = list(range(len(versions)))
    if len(versions) > _MOST_RELEASES_ASKED:  # Some projects tag every commit.
        first = codebase.status(fix).first_release
        start = max(versions.index(first) - 1, 0) if first in versions else asked[-1]
        asked = sorted({*asked[start : start + 2], *asked[start :: len(versions) // _SAMPLES], asked[-1]})

    def differs(one: int, other: int) -> bool:
        return answer(one) != answer(other)

    turns = []
    for low, high in pairwise(asked):
        if differs(low, high):
            turn = bisect_left(range(high), True, low, key=partial(differs, low))
            turns += versions[turn - 1 : turn + 1]
    return list(dict.fromkeys([*turns, versions[-1]]))


def _build_named(codebase: "Codebase", name: str) -> tuple[Build, str]:
    """A maintainer may name a branch or HEAD too, which in a report would say nothing."""
    build = codebase.build_of(name)
    history = codebase.history
    if history and not build.releases and not build.stretches and (sha := history.git.find_commit(name)):
        return replace(codebase.build_of(sha), evidence=()), name
    return build, build.stated or name


@contextmanager
def open_codebase(
    git: Path | None, wheels: str | None, package: str | None, dependencies: Iterable[str] = ()
) -> Iterator["Codebase"]:
    from index.code.codebase import Codebase
    from index.packages import DependencySource, Packages

    if git is None and wheels is None:
        git = Path.cwd()
    folders = {name: Path(place) for name, place in read_dependencies(dependencies).items()} if dependencies else {}
    if remote := next((name for name, folder in folders.items() if not folder.is_dir()), None):
        raise FixtrailError(f"--dependency {remote}: this command fetches nothing, so give the folder of a clone")
    folder = cache_folder()
    codebase = Codebase(git=git, wheels=wheels, package=package, cache=folder)
    with closing(Packages(codebase, folder, {name: DependencySource(clone) for name, clone in folders.items()})):
        warn_of(codebase.gaps)
        yield codebase


def warn_of(gaps: Iterable[str]) -> None:
    for gap in gaps:
        messages.print(f"fixtrail: {gap}", soft_wrap=True)


def _build_record(build: Build) -> dict[str, object]:
    return {
        "releases": build.traceback_releases,
        "commits": _stretch_record(build.traceback_commits),
        "stated": build.stated,
        "agreement": build.agreement,
        "build": {"releases": build.releases, "commits": _stretch_record(build.commits)},
        "evidence": in_english(build.evidence),
    }


def _stretch_record(stretch: Stretch | None) -> dict[str, str] | None:
    return {"first": stretch[0], "last": stretch[1]} if stretch else None


def _describe_build(build: Build) -> str:
    lines = list(build.releases if len(build.releases) <= 4 else [f"{build.releases[0]} to {build.releases[-1]}"])
    if stretch := build.commits or next(iter(build.stretches), None):
        lines.append("..".join(dict.fromkeys(sha[:9] for sha in stretch)))
    return "\n".join(lines) or "unknown"


def _explain_build(build: Build) -> str:
    sentences = [*in_english(build.evidence), *filter(None, [_AGREEMENTS.get(build.agreement)])]
    if build.frames_checked and not sentences:
        return "The few frames in the package fit no known code."
    return _plain(sentences) or "The report names no version, and no frame in it is from a known file of the package."


def _explain_containment(build: Build, found: Containment) -> list[str]:
    """What a version stands for goes without saying where it is simply a release."""
    is_release = bool(build.releases) and not build.stretches
    return in_english([*(() if is_release else build.evidence), *found.evidence])


def _summarise(codebase: "Codebase", fix: Fix) -> str:
    status = codebase.status(fix)
    lines = []
    if status.commit and codebase.history:
        subject = "".join(filter(str.isprintable, codebase.history[status.commit].subject))
        lines.append(f"\n{status.commit[:9]} {subject}\n")
    if status.first_release:
        lines.append(f"First released in {status.first_release}.\n")
    elif status.merged:
        known = "in no release yet" if status.is_unreleased else "no release is known to have it"
        if codebase.history and codebase.history.fetched:
            known = "no release in this clone has it; `git fetch --tags` gets any newer ones"
        lines.append(f"Merged, and {known}.\n")
    if status.reverted:
        lines.append("Since reverted or removed on the default branch.\n")
    return "".join(lines)


def _table(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table


def _plain(sentences: list[str]) -> str:
    return "\n".join(sentence.replace("`", "") for sentence in sentences)
