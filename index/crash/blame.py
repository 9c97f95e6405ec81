"""Tells which installed packages a failure bears on."""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import replace

from packaging.utils import canonicalize_name

from index.crash.python_nodes import imports_of, own_nodes
from index.crash.site import CrashSite
from index.requirements.needs import PYTHON
from index.threads.rule_files import read_rule_file
from signatures.facts import Failure, Frame
from signatures.rules import any_of

RULES = read_rule_file(__package__, "blame")
_NAMES_MODULE = any_of(RULES["names_module"].values())
_MISMATCH = any_of(RULES["mismatch"].values())
_IMPLIES = {package: any_of(rules.values()) for package, rules in RULES["implies"].items()}
_INSTALLED = re.compile(r"(?:site|dist)-packages[/\\]+([A-Za-z_]\w{0,60})")
_ERROR_CHARACTERS = 2000
# These only report that a class which derives from theirs lacks an attribute.
_MESSENGERS = ("__getattr__", "__getattribute__")


def error_text(failure: Failure) -> str:
    """`Type: message`, without the type's module."""
    message = failure.message[:_ERROR_CHARACTERS]
    return f"{failure.type.rpartition('.')[2]}: {message}" if failure.type else message


def distributions_of(module: str) -> list[str]:
    """The names under which a top-level module may be installed, the usual one first."""
    return list(RULES["distributions"].get(module) or [canonicalize_name(module)])


def installed_module(path: str) -> str | None:
    """The top-level module of a file under `site-packages`."""
    found = _INSTALLED.search(path)
    return found[1] if found else None


def suspects(failure: Failure, site: CrashSite | None) -> list[str]:
    """The distributions whose version could cause this very error. A crash that merely ends in one is not enough."""
    error = error_text(failure)
    implied = [package for package, pattern in _IMPLIES.items() if pattern.search(error)]
    if PYTHON in implied and (site is None or site.called):
        implied.remove(PYTHON)  # The syntax is then another package's, or the reporter's own.
    modules = [] if implied else list(_modules(error, failure, site))
    names = (name for module in modules for name in ([PYTHON] if _is_stdlib(module) else distributions_of(module)))
    return list(dict.fromkeys([*implied, *names]))


def named_in(failure: Failure) -> list[str]:
    """The suspects that the error's own text points to."""
    return suspects(replace(failure, frames=()), None)


def _modules(error: str, failure: Failure, site: CrashSite | None) -> Iterator[str]:
    if named := _NAMES_MODULE.search(error):
        yield next(filter(None, named.groups()))
    elif mismatch := _MISMATCH.search(error):
        yield from _owners(next(filter(None, mismatch.groups())), site)
    if ".so" not in error and (named or _is_importing(failure.frames)):
        # The library that made the failing import, or whose own import failed, may be the one that is out of step.
        innermost = next((frame for frame in reversed(failure.frames) if not frame.file.startswith("<")), None)
        yield from filter(None, [innermost and installed_module(innermost.path)])


def _owners(name: str, site: CrashSite | None) -> Iterator[str]:
    """Where the class or function that the error names comes from, as far as the crashing file shows."""
    if site is None:
        return
    imported = imports_of(site)
    if name in imported:
        yield imported[name].partition(".")[0]
    elif site.called:
        # A decorator of the library may stand between the call and the function.
        frame = site.called[0]
        if len(site.called) == 1 and frame.function not in _MESSENGERS and (module := installed_module(frame.path)):
            yield module
    else:
        for node in own_nodes(site):
            if isinstance(node, ast.Attribute) and node.attr == name:
                yield imported.get(ast.unparse(node).partition(".")[0], "").partition(".")[0]


def _is_importing(frames: tuple[Frame, ...]) -> bool:
    return bool(frames) and frames[-1].function == "<module>"


def _is_stdlib(module: str) -> bool:
    return module in sys.stdlib_module_names
