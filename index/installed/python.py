"""Finds a Python's package folders from its layout on disk. Starting it would run the `.pth` files installed there."""

import os
import re
import shutil
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from signatures.errors import FixtrailError

_INTERPRETERS = ("bin/python", "bin/python3", "Scripts/python.exe", "python.exe")
_VERSION = re.compile(r"(\d\.\d+)(?:\.\d+)?")
# In the order of Python's search path. Debian and Fedora keep pip's installs under `local`.
_SITES = (
    "local/lib*/{python}/*-packages",
    "lib*/{python}/site-packages",
    "lib*/{python}t/site-packages",
    "lib/python3/dist-packages",
    "Lib/site-packages",
)


@dataclass(frozen=True, slots=True)
class Python:
    prefix: Path
    version: str | None
    sites: tuple[Path, ...]
    """The folders that it imports packages from, the first to be searched first."""


def find_python(given: str | None) -> Python:
    """`given` is an interpreter, its name, or an environment's folder. Without it, the active environment is taken."""
    named = given or os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    place = Path(named or shutil.which("python") or "python3").expanduser()
    interpreter = _interpreter_at(place)
    python = _read_layout(interpreter) if interpreter else None
    if python is None or not python.sites:
        raise FixtrailError(f"found no Python environment at {place}; give --python its interpreter or its folder")
    return python


def _interpreter_at(place: Path) -> Path | None:
    folder = place.resolve()
    if inside := next((folder / name for name in _INTERPRETERS if (place / name).is_file()), None):
        return inside
    found = shutil.which(place)
    if found is None or not place.name.lower().startswith(("python", "pypy")):
        return None
    interpreter = Path(os.path.normpath(Path(found).absolute()))
    return _behind_shim(interpreter) if interpreter.parent.name == "shims" else interpreter


def _behind_shim(shim: Path) -> Path | None:
    """The interpreter that pyenv would start. It takes `3.12` for the newest `3.12.x`."""
    root, here = shim.parents[1], Path.cwd()
    files = [*(folder / ".python-version" for folder in (here, *here.parents)), root / "version"]
    chosen = os.environ.get("PYENV_VERSION") or next(filter(None, map(read_text, files)), "")
    name = re.split(r"[:\s]", chosen.strip())[0]
    versions = [each for each in root.glob("versions/*") if f"{each.name}.".startswith(f"{name}.")]
    newest = max(versions, key=lambda each: (each.name == name, len(each.name), each.name), default=None)
    return newest and _interpreter_at(newest)


def _read_layout(interpreter: Path) -> Python:
    prefix, real = _prefix_of(interpreter.parent), interpreter.resolve()
    pairs = (line.partition("=") for line in read_text(prefix / "pyvenv.cfg").splitlines())
    venv = {key.strip(): value.strip() for key, _, value in pairs}
    prefix = prefix if venv else _prefix_of(real.parent)
    libraries = sorted((each.parent.name for each in prefix.glob("lib/python3.*/site-packages")), key=len)
    hints = [venv.get("version_info", ""), venv.get("version", ""), real.name, *libraries[-1:]]
    version = next(filter(None, map(_VERSION.search, hints)), None)
    minor = version[1] if version else None
    sites = list(_sites_under(prefix, minor)) if venv else []
    if not venv or venv.get("include-system-site-packages", "").lower() == "true":
        base = _prefix_of(Path(venv["home"])) if "home" in venv else prefix
        sites += [*_user_site(minor), *_sites_under(base, minor)]
    searched = dict.fromkeys(folder for site in sites for folder in (site, *_added_to(site)))
    return Python(prefix, version[0] if version else None, tuple(searched))


def _prefix_of(folder: Path) -> Path:
    return folder.parent if folder.name in ("bin", "Scripts") else folder


def _sites_under(prefix: Path, minor: str | None) -> Iterator[Path]:
    return (site for pattern in _SITES for site in sorted(prefix.glob(pattern.format(python=f"p*{minor or ''}"))))


def _user_site(minor: str | None) -> list[Path]:
    if minor is None or os.environ.get("PYTHONNOUSERSITE"):
        return []
    versions = {"py_version_short": minor, "py_version_nodot_plat": minor.replace(".", "")}
    site = Path(sysconfig.get_path("purelib", sysconfig.get_preferred_scheme("user"), versions))
    return [site] if site.is_dir() else []


def _added_to(site: Path) -> Iterator[Path]:
    """The package folders of other environments that its `.pth` files name."""
    lines = (line.strip() for file in sorted(site.glob("*.pth")) for line in read_text(file).splitlines())
    return (site / line for line in lines if line.endswith("-packages") and not line.startswith(("#", "import")))


def read_text(file: Path) -> str:
    """Return the empty string for a file that is missing or cannot be read."""
    try:
        return file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""
    except OSError:
        return ""
