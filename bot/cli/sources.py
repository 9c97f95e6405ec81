"""Checks the options that say where code is."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer
from packaging.utils import InvalidName, canonicalize_name

from signatures.errors import FixtrailError

DependencyOption = Annotated[
    list[str] | None,
    typer.Option("--dependency", metavar="NAME=DIR|URL", help="A dependency's git repository or wheels. Repeatable."),
]


def read_dependencies(options: Iterable[str]) -> dict[str, str]:
    from index.git.remotes import is_remote

    found = {}
    for option in options:
        name, equals, location = option.partition("=")
        if not equals:
            raise FixtrailError("--dependency takes NAME=DIR or NAME=URL, as in transformers=../transformers")
        name = package_name(name, "--dependency")
        found[name] = location if is_remote(location) else existing_folder(location, f"--dependency {name}:")
    return found


def package_name(given: str, option: str) -> str:
    try:
        return canonicalize_name(given, validate=True)
    except InvalidName:
        raise FixtrailError(f"{option} {given}: give the name that pip installs, or the program's name") from None


def existing_folder(given: str, option: str) -> str:
    folder = Path(given).expanduser()
    if not given or not folder.is_dir():
        why = "give the folder, not a file in it" if folder.is_file() else "no such folder, and not a full URL"
        raise FixtrailError(f"{option} {given or repr(given)}: {why}")
    return str(folder.resolve())
