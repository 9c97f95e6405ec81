"""Tells which installed packages a failure involves. A report's paths are compared with lists, and never opened."""

import re
from collections.abc import Iterator
from contextlib import suppress

from index.code.layout import is_auxiliary
from index.crash.blame import named_in
from index.installed.distributions import Distribution, Distributions
from index.installed.python import Python
from index.names.reading import MEMBERS, names_in
from index.syntax.source import MAX_FILE_BYTES
from signatures.facts import Report

MOST_PACKAGES = 8
_IN_A_SITE = re.compile(r"(?:^|/)(?:site|dist)-packages/(?!.*-packages/)")
_PATH_IN_MESSAGE = re.compile(r"(?:site|dist)-packages/([\w./-]{1,300})")
_LONGEST_MESSAGE = 4000


def passed_through(report: Report, installed: Distributions) -> list[Distribution]:
    """The packages with a frame in the traceback, the innermost of the root cause first."""
    modules = dict.fromkeys(module for _, module in _installed_frames(report))
    return list(dict.fromkeys(filter(None, map(installed.providing, modules))))[:MOST_PACKAGES]


def named_by(report: Report, installed: Distributions) -> list[Distribution]:
    """The packages that the error names: by a file, a module, a program or their own name."""
    if report.failure is None:
        return []
    modules = _PATH_IN_MESSAGE.findall(report.failure.message[:_LONGEST_MESSAGE].replace("\\", "/"))
    found = []
    for name in names_in(report):
        modules += [dotted.replace(".", "/") for dotted in (name.module and name.dotted, name.qualifier) if dotted]
        programs = [each for each in installed.values() if name.program and each.has_program(name.program)]
        found += programs if len(programs) == 1 else []
    found += filter(None, [*map(installed.providing, modules), *map(installed.get, named_in(report.failure))])
    return list(dict.fromkeys(found))[:MOST_PACKAGES]


def defining_owner(report: Report, installed: Distributions) -> list[Distribution]:
    """The packages that define the class whose member is missing. A call that fails at once leaves no frame in it."""
    owners = ((name.owner or "").partition(".")[0] for name in names_in(report) if name.kind in MEMBERS)
    owner = next((each for each in owners if each[:1].isupper() and each != "NoneType"), None)
    if owner is None or any(name.qualifier == "__main__" for name in names_in(report)):
        return []
    definition = re.compile(rb"\nclass %b[(:\[]" % re.escape(owner.encode()))
    return [each for each in installed.values() if any(map(definition.search, _sources(each)))]


def checkouts_in(report: Report, installed: Distributions) -> list[Distribution]:
    """The editable installs that the traceback passes through."""
    paths = {frame.path for failure in report.failures for frame in failure.frames if not _IN_A_SITE.search(frame.path)}
    editable = (each for each in installed.values() if each.checkout)
    return [each for each in editable if any(path.startswith(f"{each.checkout}/") for path in paths)]


def ran_elsewhere(report: Report, python: Python) -> bool:
    """Whether the traceback's packages lay in another environment than this one."""
    own = {form.as_posix().lower() for site in python.sites for form in (site, site.resolve())}
    sites = {site.lower() for site, _ in _installed_frames(report)}
    return bool(sites) and not any(each.endswith(site.removeprefix("~")) for site in sites for each in own)


def _installed_frames(report: Report) -> Iterator[tuple[str, str]]:
    """Yield the package folder and the module of each frame that has them."""
    for failure in report.failures:
        for frame in reversed(failure.frames):
            if found := _IN_A_SITE.search(frame.path):
                yield frame.path[: found.end() - 1], frame.path[found.end() :]


def _sources(installed: Distribution) -> Iterator[bytes]:
    for path in installed.files:
        if path.endswith(".py") and "/_vendor/" not in path and not is_auxiliary(path):
            file = installed.folder.parent / path
            with suppress(OSError):
                if file.is_file() and file.stat().st_size <= MAX_FILE_BYTES:
                    yield b"\n" + file.read_bytes()
