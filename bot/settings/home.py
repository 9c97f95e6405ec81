"""Where fixtrail keeps its files. Light enough for commands that need no settings."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    chosen = os.environ.get("FIXTRAIL_HOME")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_data_path("fixtrail")


def cache_folder() -> Path:
    """What the commands that need no set-up have read."""
    return data_folder() / "cache"
