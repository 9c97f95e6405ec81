"""Which of a package's declared requirements hold for one install."""

import re
from collections import defaultdict
from dataclasses import replace

from packaging.utils import canonicalize_name

from index.code.trees import Tree
from index.requirements.machine import Machine
from index.requirements.markers import SYSTEMS
from index.requirements.needs import PYTHON, Need, spelled
from index.requirements.platforms import platform_in
from index.requirements.read import requirements_of

_USUAL_PLATFORM = "cuda"
_USUAL_MARKERS = {**SYSTEMS["linux"], "python_version": "3.11", "python_full_version": "3.11.0"}
_DEVELOPERS_EXTRA = re.compile(r"test|dev|doc|lint|quality|style|bench")
_PACKAGES_TO_SHOW_AN_EXTRA = 6


def surely_required(tree: Tree, package: str, name: str, machine: Machine) -> list[Need]:
    """What installing `package` requires of `name`. An extra counts only where the report shows it installed."""
    requirements = requirements_of(tree)
    needs = requirements.applying(name, machine.platform, machine.markers)
    is_optional = any(need.extra for need in needs)
    extras = requirements.extras_reached(package, installed_extras(tree, package, machine)) if is_optional else set()
    return [need for need in needs if need.extra is None or canonicalize_name(need.extra) in extras]


def optional_need(tree: Tree, package: str, name: str, machine: Machine) -> Need | None:
    """The declaration of `name` in the smallest extra that is meant for users of this machine."""
    requirements = requirements_of(tree)

    def size(need: Need) -> int:
        reached = requirements.extras_reached(package, [canonicalize_name(need.extra or "")])
        return sum(canonicalize_name(each.extra or "") in reached for each in requirements.needs)

    needs = requirements.applying(name, machine.platform, machine.markers)
    return min((need for need in needs if need.extra and _is_for(need.extra, machine)), key=size, default=None)


def _is_for(extra: str, machine: Machine) -> bool:
    return not _DEVELOPERS_EXTRA.search(extra) and platform_in(extra) in (None, machine.platform)


def installed_extras(tree: Tree, package: str, machine: Machine) -> list[str]:
    """The extras that the report installs by name, or else the one that its list of packages shows best."""
    requirements = requirements_of(tree)
    brought: defaultdict[str, set[str]] = defaultdict(set)
    for need in requirements.needs:
        brought[canonicalize_name(need.extra or "")].add(need.name)
    always = brought.pop("", set()) | {package}
    if named := sorted({extra for owner, extra in machine.extras if owner in (package, "") and extra in brought}):
        return named

    def listed(extra: str) -> int:
        """How many of its packages are listed. 0 where it, or an extra within it, mostly is not."""
        parts = [brought.get(each, set()) - always for each in requirements.extras_reached(package, [extra])]
        is_whole = all(2 * len(part & machine.packages) >= len(part) for part in parts)
        return len(set().union(*parts) & machine.packages) if _is_for(extra, machine) and is_whole else 0

    counts = {extra: listed(extra) for extra in brought}
    most = max(counts.values(), default=0)
    best = [extra for extra, count in counts.items() if count == most >= _PACKAGES_TO_SHOW_AN_EXTRA]
    # Of several that fit as well, only one that all the others include is sure.
    reached = [requirements.extras_reached(package, [extra]) for extra in best]
    return [extra for extra in best if all(extra in each for each in reached)][:1]


def binding_needs(tree: Tree, package: str, name: str, machine: Machine) -> list[Need]:
    """What advice must respect. An accelerator, system or Python that is not stated is the usual one."""
    usual = replace(machine, markers={**_USUAL_MARKERS, **machine.markers})
    return surely_required(tree, package, name, usual.on(machine.platform or _USUAL_PLATFORM))


def python_required_by(tree: Tree | None) -> str | None:
    """Its `requires-python`."""
    needs = requirements_of(tree).applying(PYTHON) if tree else []
    return ",".join(spelled(need.specifier) for need in needs[:1]) or None
