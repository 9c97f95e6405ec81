"""The indexes that an environment's pip would use, read from pip's files and variables in pip's own order."""

import os
import re
from configparser import Error, RawConfigParser
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from index.installed.python import Python, read_text
from index.wheels.archive import HostRule
from signatures.errors import FixtrailError

_FILE_NAME = "pip.ini" if os.name == "nt" else "pip.conf"
_TRUE = ("y", "yes", "t", "true", "on", "1")


@dataclass(frozen=True, slots=True)
class Indexes:
    urls: tuple[str, ...] = ()
    why_none: str = ""
    may_reach: HostRule = lambda _: True
    """Where an index may link to. pip follows any link."""
    certificates: str | None = None
    client_certificate: str | None = None
    proxy: str | None = None


def indexes_of_pip(python: Python) -> Indexes:
    options = _read_options(python)
    if options.get("no-index", "").lower() in _TRUE:
        return Indexes(why_none="pip is set to use no index")
    main = options.get("index-url") or _default_index()
    if not _is_http(main):
        return Indexes(why_none="pip's index is not an http or https address")
    return Indexes(
        (main, *filter(_is_http, options.get("extra-index-url", "").split())),
        certificates=_expanded(options.get("cert")),
        client_certificate=_expanded(options.get("client-cert")),
        proxy=options.get("proxy"),
    )


def _read_options(python: Python) -> dict[str, str]:
    parser = RawConfigParser()
    parser.optionxform = _normalised  # type: ignore[assignment]
    for file in _files(python):
        try:
            parser.read_string(read_text(file))
        except Error:
            # Going on without it could send a private package's name to the public index.
            raise FixtrailError(
                f"pip's settings in {file} are not valid; mend them, or set FIXTRAIL_PACKAGE_INDEX"
            ) from None
    sections = [parser.items(section) for section in ("global", "install") if parser.has_section(section)]
    variables = [(_normalised(name[4:]), value) for name, value in os.environ.items() if name.startswith("PIP_")]
    return {name: value.strip() for pairs in (*sections, variables) for name, value in pairs if value.strip()}


def _files(python: Python) -> list[Path]:
    """Each overrides those before it."""
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    folders = platformdirs.PlatformDirs("pip", appauthor=False, roaming=True, multipath=True)
    machine = [*map(Path, folders.site_config_dir.split(os.pathsep)), Path("/etc")]
    user = [Path.home() / "pip" if os.name == "nt" else Path.home() / ".pip", Path.home() / ".config/pip"]
    user = [] if chosen and Path(chosen).exists() else [*user, folders.user_config_path]
    return [*(folder / _FILE_NAME for folder in (*machine, *user, python.prefix)), *([Path(chosen)] if chosen else [])]


def _normalised(option: str) -> str:
    return option.lower().replace("_", "-").removeprefix("--")


def _is_http(url: str) -> bool:
    return re.fullmatch(r"https?://[^\s#]+", url, re.IGNORECASE) is not None


def _expanded(path: str | None) -> str | None:
    return str(Path(path).expanduser()) if path else None


def _default_index() -> str:
    from pypi_simple import PYPI_SIMPLE_ENDPOINT  # Slow to import.

    return PYPI_SIMPLE_ENDPOINT
