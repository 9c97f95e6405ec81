"""Writes the files that commands are asked for."""

import os
from pathlib import Path

from signatures.errors import FixtrailError


def check_destination(path: Path, option: str) -> None:
    """Called before the long work, so that a mistyped name costs nothing."""
    if path.is_dir() or not path.parent.is_dir():
        raise FixtrailError(f"{option} {path}: not a file in a folder that exists")


def write_file(path: Path, text: str, option: str) -> None:
    """An earlier file stays whole unless the new one is."""
    target = path.resolve()
    is_device = path.exists() and not path.is_file()
    draft = path if is_device else target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        draft.write_text(text, "utf-8", errors="replace")
        if not is_device:
            draft.replace(target)
    except OSError as error:
        raise FixtrailError(f"{option} {path}: {error.strerror}") from None
    finally:
        if not is_device:
            draft.unlink(missing_ok=True)
