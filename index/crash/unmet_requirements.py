"""Finds a dependency that a failure bears on, and that is outside what the package requires or came to require."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from index.code.facts import Build
from index.code.trees import GitTree, Tree, Trees
from index.crash.blame import distributions_of, error_text, named_in, suspects
from index.crash.site import CrashSite
from index.git.commits import Commit
from index.requirements.binding import binding_needs, optional_need, surely_required
from index.requirements.machine import Machine, machine_of
from index.requirements.needs import PYTHON, Need
from index.requirements.platforms import platform_in
from index.requirements.read import requirements_of
from index.search.generic import names_in
from signatures.facts import Failure, Report

# With the installed version unknown, only a pin made around the time of the build can be about its failures.
_SOON_AFTER_BUILD = timedelta(days=60)
_NIGHTLY_GONE = re.compile(r"(?:satisfies the requirement|distribution found for) ([\w.-]+)==([\w.]*\.dev\d+)")
_NO_MODULE = re.compile(r"^ModuleNotFoundError: No module named '(\w+)'$")
_PINNING_FILE = re.compile(r"(?:^|/)(?:Dockerfile[^/]*|[^/]*requirements[^/]*\.txt|requirements/[^/]*\.txt)$")
_SIDES = {">=": "lower", ">": "lower", "<=": "upper", "<": "upper"}


@dataclass(frozen=True, slots=True)
class Unmet:
    """An installed version, and a requirement that excludes it."""

    need: Need
    installed: str | None
    """None where it is not installed, or for a later pin where the report does not say."""
    tree: Tree
    """The version of the package that declares the requirement."""
    commit: Commit | None = None
    """The later change that brought the requirement. None if the reporter's build has it."""


@dataclass(frozen=True, slots=True)
class ReplacedPin:
    """A nightly that pip cannot find, and the change that stopped asking for it."""

    name: str
    version: str
    path: str
    commit: Commit


def unmet_requirements(
    report: Report,
    build: Build,
    site: CrashSite | None,
    trees: Trees,
    later: Sequence[Commit],
    real_name: Callable[[str], str] = str,
) -> Iterator[Unmet]:
    """The broken requirements that bear on the failure. `later` are the commits that the build lacks, oldest first."""
    failure, machine = report.failure, machine_of(report)
    if failure is None or not (names := suspects(failure, site)) or not (builds := trees.of_build(build)):
        return
    # A dump whose version the traceback contradicts was taken in another environment.
    is_listing_theirs = machine.is_consistent and not build.is_disputed
    for name in map(real_name, names):
        package = report.environment.packages.get(name) if is_listing_theirs else None
        installed = machine.python if name == PYTHON else package.version if package else None
        needs = [surely_required(tree, trees.package or "", name, machine) for tree in builds]
        broken = [_excluding(own, installed) for own in needs]
        if broken[0] and all(need and need.specifier == broken[0].specifier for need in broken):
            yield Unmet(broken[0], installed, builds[0])
        elif name != PYTHON and not any(broken) and (installed or name in named_in(failure)):
            before = [need for tree in builds for need in binding_needs(tree, trees.package or "", name, machine)]
            if not _excluding(before, installed):
                yield from _later_pin(name, installed, before, failure, machine, trees, later)


def missing_requirement(report: Report, site: CrashSite | None, package: str) -> Need | None:
    """The requirement or extra that brings the module which the package's own import did not find."""
    missing = _NO_MODULE.search(error_text(report.failure)) if report.failure else None
    if missing is None or site is None or not site.is_import or missing[1] not in site.statement.identifiers:
        return None
    machine = machine_of(report)
    for name in dict.fromkeys([*distributions_of(missing[1]), missing[1]]):
        # A report that lists it was taken in another environment, or the package is there and broken.
        if name in report.environment.packages:
            return None
        required = surely_required(site.tree, package, name, machine)
        if need := next(iter(required), None) or optional_need(site.tree, package, name, machine):
            # What is declared for no hardware in particular is often a CUDA library.
            is_for_theirs = (need.platform or platform_in(need.extra or "")) == machine.platform
            return need if is_for_theirs or not machine.hardware else None
    return None


def replaced_pin(failure: Failure, build: Build, trees: Trees, later: Sequence[Commit]) -> ReplacedPin | None:
    """The change that dropped a pin on a nightly which the index has since deleted."""
    wanted, history = _NIGHTLY_GONE.search(error_text(failure)), trees.history
    if wanted is None or history is None or not trees.of_build(build):
        return None
    for commit in later:
        for path in filter(_PINNING_FILE.search, commit.changes):
            versions = (history.read(sha, path) if sha else None for sha in (commit.parent, commit.sha))
            had, has = (source is not None and any(wanted[2] in line for line in source.lines) for source in versions)
            if had and not has:
                return ReplacedPin(wanted[1], wanted[2], path, commit)
    return None


def _excluding(needs: list[Need], installed: str | None) -> Need | None:
    return next((need for need in needs if installed and _surely_outside(need, installed)), None)


def _surely_outside(need: Need, installed: str) -> bool:
    """Whether a version breaks a requirement, even if `2.1` stands for any of its patch releases."""
    patches = [f"{installed}.{patch}" for patch in range(20)] if re.fullmatch(r"\d+\.\d+", installed) else []
    return all(need.admits(version) is False for version in (installed, *patches))


def _later_pin(
    name: str,
    installed: str | None,
    before: list[Need],
    failure: Failure,
    machine: Machine,
    trees: Trees,
    later: Sequence[Commit],
) -> Iterator[Unmet]:
    """The first change that rules the installed version out, unless it is a routine bump or has been undone."""
    tip, package = trees.default_branch(), trees.package or ""
    if tip is None or not later or not _rules_out(binding_needs(tip, package, name, machine), installed):
        return
    for tree, commit in _edits_naming(name, tip, later):
        need = _rules_out(binding_needs(tree, package, name, machine), installed)
        if need is None:
            continue
        is_first_bound = not _sides(need, installed) & {side for old in before for side in _sides(old, None)}
        is_timely = installed is not None or commit.date - later[0].date <= _SOON_AFTER_BUILD
        if (is_first_bound and is_timely) or _mentions(f"{commit.subject} {commit.body} {need.comment}", failure, name):
            yield Unmet(need, installed, tree, commit)
        return


def _rules_out(needs: list[Need], installed: str | None) -> Need | None:
    return _excluding(needs, installed) if installed else next((need for need in needs if need.specifier), None)


def _sides(need: Need, outside: str | None) -> set[str]:
    """Which ends of the range a requirement bounds. Given a version, only the ends that exclude it."""
    sides: set[str] = set()
    for clause in need.specifier:
        if outside is None or not clause.contains(outside, prereleases=True):
            one = clause.version if clause.operator == "!=" else _SIDES.get(clause.operator)
            sides |= {one} if one else {"lower", "upper"}
    return sides


def _mentions(text: str, failure: Failure, package: str) -> bool:
    """Whether a change speaks of an identifier in the error, other than the dependency's own name."""
    names = {name for name in names_in(error_text(failure)) if not name.replace("_", "-").startswith(package)}
    return not names.isdisjoint(re.findall(r"\w+", text.lower()))


def _edits_naming(name: str, tip: GitTree, later: Sequence[Commit]) -> Iterator[tuple[GitTree, Commit]]:
    """The commits that changed a line with the dependency's name in a packaging file."""
    history = tip.history
    spelling = re.compile("[-_.]".join(map(re.escape, name.split("-"))), re.IGNORECASE)
    known = {posixpath.basename(path) for path in requirements_of(tip).paths}

    def lines(sha: str | None, path: str) -> list[str]:
        source = history.read(sha, path) if sha else None
        return list(filter(spelling.search, source.lines)) if source else []

    for commit in later:
        paths = (path for path in commit.changes if "requirements" in path or path.rpartition("/")[2] in known)
        if any(lines(commit.parent, path) != lines(commit.sha, path) for path in paths):
            yield GitTree(history, tip.layout, commit.sha), commit
