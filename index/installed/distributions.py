"""What is installed in an environment, by the metadata that installers leave beside the packages."""

import csv
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from packaging.utils import canonicalize_name
from packaging.version import Version

from index.installed.python import Python, read_text

_METADATA_FOLDER = re.compile(r"([A-Za-z0-9][\w.]*)(?:-([^-]+))?(?:-py.*)?\.(?:dist|egg)-info", re.ASCII)
_VERSION_FIELD = re.compile(r"^Version: *(\S+)", re.MULTILINE)
_OTHER_INSTALLERS = ("conda", "debian", "rpm", "brew", "spack")
# A script lies outside the packages' folder, and a listing must not lead anywhere else either.
_NOT_SHIPPED = re.compile(r"^/|^\w:|\\|(?:^|/)\.\./|\.pyc$|\x00")


class ListedFile(NamedTuple):
    digest: str
    """As `sha256=...`, or empty."""
    size: str


@dataclass(frozen=True)
class Distribution:
    name: str
    version: Version
    folder: Path
    """That of its metadata, which lies beside its modules."""

    @cached_property
    def record(self) -> str:
        """The list of its files, each line with a break before it. Searching this is far cheaper than parsing it."""
        return "\n" + read_text(self.folder / "RECORD")

    @cached_property
    def files(self) -> dict[str, ListedFile]:
        rows = []
        with suppress(csv.Error):
            rows = [row for row in csv.reader(self.record.splitlines()) if len(row) == 3]
        return {path: ListedFile(digest, size) for path, digest, size in rows if not _NOT_SHIPPED.search(path)}

    @cached_property
    def checkout(self) -> str | None:
        """The folder of an editable install, with forward slashes."""
        with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
            origin = json.loads(read_text(self.folder / "direct_url.json"))
            if origin["dir_info"]["editable"]:
                return re.sub(r"^/(?=\w:)", "", unquote(urlsplit(origin["url"]).path)).rstrip("/")
        return None

    @property
    def has_files(self) -> bool:
        """Whether its code is in the environment, and listed."""
        return self.checkout is None and bool(self.record.strip())

    @property
    def is_from_index(self) -> bool:
        installer = read_text(self.folder / "INSTALLER").strip().lower()
        return self.has_files and installer not in _OTHER_INSTALLERS and not (self.folder / "direct_url.json").exists()

    def has_program(self, name: str) -> bool:
        """Whether it has this command, or this module to be run with `python -m`."""
        listed = [f"/{name},"] if name.endswith(".py") else [f"/bin/{name},", f"/Scripts/{name}.exe,"]
        return any(each in self.record for each in listed)


class Distributions(dict[str, Distribution]):
    """By canonical name. Of two with one name, the one that Python would import."""

    def __init__(self, python: Python) -> None:
        for site in python.sites:
            for found in _distributions_in(site):
                self.setdefault(found.name, found)
        self._by_root: dict[str, list[Distribution]] = {}

    def providing(self, module: str) -> Distribution | None:
        """The one with a module, as `acme/engine.py` or `acme/engine`, or else with the nearest package around it."""
        parts = module.split("/")[:32]
        if parts[0] not in self._by_root:
            self._by_root[parts[0]] = [each for each in self.values() if f"\n{parts[0]}" in each.record]
        for depth in range(len(parts), 0, -1):
            start = "\n" + "/".join(parts[:depth])
            # Several may share a folder, which then belongs to the one that has its `__init__.py`.
            for endings in ((",", ".py,", "/__init__.py,"), ("/",)):
                found = [each for each in self._by_root[parts[0]] if any(start + end in each.record for end in endings)]
                if found:
                    return found[0] if len(found) == 1 or endings != ("/",) else None
        return None


def _distributions_in(site: Path) -> Iterator[Distribution]:
    """The newest first, since a broken upgrade can leave the old metadata behind."""
    folders = [each for each in site.glob("*-info") if os.access(each, os.R_OK)]
    for folder in sorted(folders, key=lambda each: -each.stat().st_mtime):
        if named := _METADATA_FOLDER.fullmatch(folder.name):
            field = None if named[2] else _VERSION_FIELD.search(read_text(folder / "PKG-INFO"))
            with suppress(ValueError):
                yield Distribution(canonicalize_name(named[1]), Version(field[1] if field else named[2] or ""), folder)
