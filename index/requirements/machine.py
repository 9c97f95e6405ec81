"""What a report shows of its machine, in the terms that requirements are written in."""

import re
from dataclasses import dataclass, replace

from packaging.utils import canonicalize_name

from index.requirements.markers import SYSTEMS
from index.requirements.platforms import hardware_in, platform_in
from signatures.facts import Report

_ARCHITECTURE = re.compile(r"\b(x86_64|aarch64|arm64|ppc64le|s390x)\b")
_PYTHON_FOLDER = re.compile(r"/python(\d\.\d{1,2})/")
_EXTRAS = re.compile(r"""\binstall\b[^\n]{0,200}?[\s"'/]([\w.-]{1,60})\[([\w, -]{1,100})\]""")
_SERVED_BY_INDEX = (None, "cuda", "cpu", "macos", "openvino")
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
    hardware: str | None = None
    """The name of an accelerator on which an index's CUDA wheels do not run."""
    extras: frozenset[tuple[str, str]] = frozenset()
    """Each package and extra that the report installs. The package of `.[all]` is empty."""
    packages: frozenset[str] = frozenset()
    """Those that the report lists as installed."""

    def on(self, platform: str) -> "Machine":
        return replace(self, platform=platform)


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
    platform = _platform(report)
    extras = frozenset(
        (canonicalize_name(package.strip(".")), canonicalize_name(extra.strip()))
        for package, listed in _EXTRAS.findall(report.prose)
        for extra in listed.split(",")
    )
    hardware = _hardware(report, platform)
    return Machine(platform, markers, python, is_consistent, hardware, extras, frozenset(environment.packages))


def _hardware(report: Report, platform: str | None) -> str | None:
    environment = report.environment
    torch = environment.packages.get("torch")
    shown = [report.title, environment.gpu or "", environment.os or "", environment.image or "", report.prose]
    named = hardware_in("\n".join(shown))
    # With a CUDA build of torch in use, a mention of other hardware is only a mention.
    if named == "Jetson" or not (torch and "+cu" in (torch.version or "")):
        return named or (None if platform in _SERVED_BY_INDEX else hardware_in(platform or "") or platform)
    return None


def _system(text: str) -> dict[str, str]:
    patterns = {"windows": _WINDOWS, "macos": _MACOS, "linux": _LINUX}
    return next((dict(SYSTEMS[name]) for name, pattern in patterns.items() if pattern.search(text)), {})


def _platform(report: Report) -> str | None:
    """The reporter's accelerator.

    Any sign of a rarer accelerator outweighs CUDA, whose builds of torch are installed on those machines too.
    """
    environment = report.environment
    packages = environment.packages
    builds = [(package.version or "").partition("+")[2] for package in packages.values()]
    files = [frame.file for frame in report.failure.frames] if report.failure else []
    rare = platform_in(" ".join([report.title, environment.image or "", *files, *packages]).replace("cpu", ""))
    if rare not in (None, "cuda"):
        return rare
    return platform_in(" ".join([*builds, environment.gpu or "", "cuda" if environment.cuda else ""]))
