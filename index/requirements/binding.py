"""Which of a package's declared requirements hold for one install."""

import re

from packaging.utils import canonicalize_name

from index.code.trees import Tree
from index.requirements.machine import Machine
from index.requirements.needs import PYTHON, Need, Requirements, spelled
from index.requirements.read import requirements_of

_USUAL_PLATFORM = "cuda"
_DEVELOPERS_EXTRA = re.compile(r"test|dev|doc|lint|quality|style|bench")
_PACKAGES_TO_SHOW_AN_EXTRA = 6


def surely_required(tree: Tree, package: str, name: str, machine: Machine) -> list[Need]:
    """What installing `package` requires of `name`. An extra counts only where the report shows it installed."""
    requirements = requirements_of(tree)
    needs = requirements.applying(name, machine.platform, machine.markers)
    named = requirements.extras_reached(package, (extra for owner, extra in machine.extras if owner in (package, "")))
    required = [need for need in needs if need.extra is None or canonicalize_name(need.extra) in named]
    if required or named:
        return required
    # Extras that disagree are alternatives, and a list of packages does not show which one was taken.
    optional = [need for need in needs if not _DEVELOPERS_EXTRA.search(need.extra or "")]
    is_agreed = len({need.specifier for need in optional}) == 1
    return [need for need in optional if is_agreed and _is_listed(requirements, need.extra, machine)]


def _is_listed(requirements: Requirements, extra: str | None, machine: Machine) -> bool:
    """Whether the report lists many of the packages that only this extra brings, and at least half of them."""
    brought = {need.name for need in requirements.needs if need.extra == extra}
    brought -= {need.name for need in requirements.needs if need.extra is None}
    return len(brought & machine.packages) >= max(_PACKAGES_TO_SHOW_AN_EXTRA, len(brought) / 2)


def binding_needs(tree: Tree, package: str, name: str, machine: Machine) -> list[Need]:
    """What advice must respect. A machine that shows no accelerator is taken to have the usual one."""
    return surely_required(tree, package, name, machine.on(machine.platform or _USUAL_PLATFORM))


def python_required_by(tree: Tree | None) -> str | None:
    """Its `requires-python`."""
    needs = requirements_of(tree).applying(PYTHON) if tree else []
    return ",".join(spelled(need.specifier) for need in needs[:1]) or None
