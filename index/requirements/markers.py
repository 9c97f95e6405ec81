"""Evaluates PEP 508 markers for a machine that is only partly known."""

from collections.abc import Mapping
from itertools import product

from packaging.markers import Marker, UndefinedComparison, UndefinedEnvironmentName
from packaging.version import InvalidVersion

SYSTEMS = {
    "linux": {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"},
    "windows": {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"},
    "macos": {"sys_platform": "darwin", "platform_system": "Darwin", "os_name": "posix"},
}
_MACHINES = [{"platform_machine": name} for name in ("x86_64", "AMD64", "aarch64", "arm64", "ppc64le", "s390x")]
_PYTHONS = [{"python_version": f"3.{minor}", "python_full_version": f"3.{minor}.0"} for minor in range(6, 16)]
_CPYTHON = {"implementation_name": "cpython", "platform_python_implementation": "CPython", "extra": ""}
# `packaging` would take these from the machine that fixtrail runs on.
_NEVER_KNOWN = ("platform_release", "platform_version", "implementation_version")


def holds(marker: Marker | None, known: Mapping[str, str], *, surely: bool = True) -> bool:
    """Whether a marker is true whatever the variables that are not `known` may be, or else for some of their values."""
    if marker is None:
        return True
    text = str(marker)
    if any(name in text for name in _NEVER_KNOWN):
        return False
    groups = (list(SYSTEMS.values()), _MACHINES, _PYTHONS)
    open_groups = [group for group in groups if any(name in text and name not in known for name in group[0])]
    try:
        return (all if surely else any)(
            marker.evaluate({**_CPYTHON, **{name: value for part in guess for name, value in part.items()}, **known})
            for guess in product(*open_groups)
        )
    except (UndefinedComparison, UndefinedEnvironmentName, InvalidVersion, KeyError):
        return False
