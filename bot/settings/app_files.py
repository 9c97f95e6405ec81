"""Stores the credentials of the App that set-up registered, in files that only their owner can read."""

import json
import os
import tempfile
from pathlib import Path

from signatures.errors import FixtrailError

_FOLDER = "app"
_SETTINGS_FILE = "settings.json"
_KEY_FILE = "private-key.pem"
_CREDENTIALS = ("app_id", "webhook_secret", "github_api_url")


class StoredAppError(FixtrailError):
    """The App's files cannot be read or written."""


def stored_settings(home: Path, already_set: set[str]) -> dict[str, str]:
    """Read the stored App as operator settings. A variable may override the mode, but not single credentials."""
    file = home / _FOLDER / _SETTINGS_FILE
    try:
        stored = json.loads(file.read_text(encoding="utf-8-sig"))
        values = {name: stored[name] for name in _CREDENTIALS}
        if "default_mode" not in already_set:
            values["default_mode"] = stored["default_mode"]
        if not values["app_id"]:
            raise KeyError("app_id")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise StoredAppError(f"cannot read {file}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError):
        raise StoredAppError(f"{file} is damaged; restore it, or remove it to set up a new App") from None
    return values | {"private_key_file": str(file.with_name(_KEY_FILE))}


def prepare_folder(home: Path) -> Path:
    """Create the App's folder and test that it is writable, before GitHub hands over the only copy of the key."""
    folder = home / _FOLDER
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        folder.chmod(0o700)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise StoredAppError(f"cannot write to {folder}: {error.strerror}") from None
    return folder


def store_app(home: Path, private_key: str, settings: dict[str, str | None]) -> None:
    folder = prepare_folder(home)
    try:
        # The settings go last: once they exist, the key does too.
        _write_privately(folder / _KEY_FILE, private_key)
        _write_privately(folder / _SETTINGS_FILE, json.dumps(settings, indent=2) + "\n")
    except OSError as error:
        raise StoredAppError(f"cannot write to {folder}: {error.strerror}") from None


def _write_privately(file: Path, text: str) -> None:
    descriptor, draft = tempfile.mkstemp(dir=file.parent)  # readable by the owner alone from the start
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as opened:
            opened.write(text)
            opened.flush()
            os.fsync(descriptor)
        Path(draft).replace(file)
    finally:
        Path(draft).unlink(missing_ok=True)
