"""The admin password: the operator's own, or else one that is made at the first start."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from bot.settings.operator import SHORTEST_PASSWORD, OperatorSettings
from signatures.errors import FixtrailError

_FILE = "admin-password"


def admin_password(settings: OperatorSettings) -> str:
    if settings.admin_password:
        return settings.admin_password.get_secret_value().strip()
    file = settings.home / _FILE
    try:
        if not file.exists():
            _create(file)
        password = file.read_text("utf-8-sig").strip()
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise FixtrailError(f"cannot use {file}: {cause}; mend that, or set FIXTRAIL_ADMIN_PASSWORD") from None
    if len(password) < SHORTEST_PASSWORD:
        raise FixtrailError(f"{file} holds fewer than {SHORTEST_PASSWORD} characters; remove it to get a new password")
    return password


def where_to_find(settings: OperatorSettings) -> str:
    """What the server prints. Never the password itself, since that output often goes to a log."""
    return "FIXTRAIL_ADMIN_PASSWORD" if settings.admin_password else str((settings.home / _FILE).absolute())


def _create(file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.NamedTemporaryFile("w", dir=file.parent) as draft:  # readable by the owner alone from the start
        draft.write(secrets.token_urlsafe(24) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        # Of two servers that start at once, the first wins, and neither reads half a file.
        with suppress(FileExistsError):
            os.link(draft.name, file)
