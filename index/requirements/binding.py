"""Which of a package's declared requirements hold for one install."""

from packaging.utils import canonicalize_name

from index.code.trees import Tree
from index.requirements.machine import Machine
from index.requirements.needs import PYTHON, Need, spelled
from index.requirements.read import requirements_of

_USUAL_PLATFORM = "cuda"


def surely_required(tree: Tree, package: str, name: str, machine: Machine) -> list[Need]:
    """What installing `package` requires of `name`. An extra counts only where the report installs it."""
    requirements = requirements_of(tree)
    extras = requirements.extras_reached(package, (extra for owner, extra in machine.extras if owner in (package, "")))
    needs = requirements.applying(name, machine.platform, machine.markers)
    return [need for need in needs if need.extra is None or canonicalize_name(need.extra) in extras]


def binding_needs(tree: Tree, package: str, name: str, machine: Machine) -> list[Need]:
    """What advice must respect. A machine that shows no accelerator is taken to have the usual one."""
    return surely_required(tree, package, name, machine.on(machine.platform or _USUAL_PLATFORM))


def python_required_by(tree: Tree | None) -> str | None:
    """Its `requires-python`."""
    needs = requirements_of(tree).applying(PYTHON) if tree else []
    return ",".join(spelled(need.specifier) for need in needs[:1]) or None
