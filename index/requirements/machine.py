"""What a report shows of its machine, in the terms that requirements are written in."""

import re
from dataclasses import dataclass

from index.requirements.markers import SYSTEMS
from index.requirements.platforms import platform_in
from signatures.facts import Report

_ARCHITECTURE = re.compile(r"\b(x86_64|aarch64|arm64|ppc64le|s390x)\b")
_PYTHON_FOLDER = re.compile(r"/python(\d\.\d{1,2})/")
_WINDOWS = re.compile(r"windows|^[a-z]:/", re.IGNORECASE)
_MACOS = re.compile(r"mac ?os|darwin|os ?x|^/users/", re.IGNORECASE)
_LINUX = re.compile(r"linux|ubuntu|debian|centos|red ?hat|fedora|rocky|suse|^/home/|dist-packages", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Machine:
    platform: str | None
    """The accelerator, as `platforms.toml` names it."""
    markers: dict[str, str]
    """The PEP 508 variables that are known."""
    python: str | None
    """The version that the traceback ran on, or else the stated one."""
    is_consistent: bool
    """False where the traceback ran on another Python than the stated one, so the listed versions are not its."""


def machine_of(report: Report) -> Machine:
    environment = report.environment
    paths = [frame.path for frame in report.failure.frames] if report.failure else []
    ran_on = next((found[1] for path in paths if (found := _PYTHON_FOLDER.search(path))), None)
    stated = environment.python
    is_consistent = not (ran_on and stated) or f"{stated}.".startswith(f"{ran_on}.")
    python = stated if stated and is_consistent else ran_on
    markers = _system(environment.os or "") or _system(paths[-1] if paths else "")
    if architecture := _ARCHITECTURE.search(environment.os or ""):
        markers["platform_machine"] = architecture[1]
    if python and "." in python:
        markers |= {"python_version": ".".join(python.split(".")[:2]), "python_full_version": python}
    return Machine(_platform(report), markers, python, is_consistent)


def _system(text: str) -> dict[str, str]:
    patterns = {"windows": _WINDOWS, "macos": _MACOS, "linux": _LINUX}
    return next((dict(SYSTEMS[name]) for name, pattern in patterns.items() if pattern.search(text)), {})


def _platform(report: Report) -> str | None:
    """Any sign of a rarer accelerator outweighs CUDA, whose builds of torch are installed on those machines too."""
    environment = report.environment
    packages = environment.packages
    builds = [(package.version or "").partition("+")[2] for package in packages.values()]
    files = [frame.file for frame in report.failure.frames] if report.failure else []
    rare = platform_in(" ".join([report.title, environment.image or "", *files, *packages]).replace("cpu", ""))
    if rare not in (None, "cuda"):
        return rare
    return platform_in(" ".join([*builds, environment.gpu or "", "cuda" if environment.cuda else ""]))
