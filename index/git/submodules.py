"""The submodules of a commit."""

import re
from typing import NamedTuple

from index.git.commits import SUBMODULE
from index.git.history import History

_SECTION = re.compile(r"^\s*\[submodule\b.*$", re.MULTILINE)
_SETTING = re.compile(r"^[ \t]*(path|url)[ \t]*=[ \t]*(.*)$", re.MULTILINE)


class Submodule(NamedTuple):
    path: str
    commit: str
    """The inner repository's commit that is pinned."""
    url: str
    """As `.gitmodules` gives it, or empty. It is only ever compared, never opened."""


def submodules_at(history: History, sha: str) -> list[Submodule]:
    sections = _SECTION.split(history.text(sha, ".gitmodules"))
    settings = [{key: value.strip().strip('"') for key, value in _SETTING.findall(section)} for section in sections]
    urls = {each.get("path"): each.get("url", "") for each in settings}
    pins = sorted((path, blob) for path, blob in history.files(sha).items() if blob.startswith(SUBMODULE))
    return [Submodule(path, blob.removeprefix(SUBMODULE), urls.get(path, "")) for path, blob in pins]
