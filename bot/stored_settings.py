"""Each repository's last good settings, and the mistake in its newest file, if there is one."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import sqlalchemy as sa

from bot.settings.file import SETTINGS_PATH, InvalidSettings, decode_settings, mistake_at, parse_settings
from bot.settings.operator import OperatorSettings
from bot.settings.repository import RepositorySettings
from bot.store.tables.installations import settings_files
from index.store.repositories import Repository, RepositoryFields

if TYPE_CHECKING:
    from bot.workspace import Workspace

_VERSIONS_TRIED = 20
_parse = lru_cache(maxsize=256)(parse_settings)


@dataclass(frozen=True, slots=True)
class SettingsFile:
    last_good: str | None
    mistake: str | None
    mistake_since: datetime | None


def settings_for(workspace: "Workspace", repository: Repository) -> RepositorySettings:
    stored = settings_file(workspace, repository)
    if stored is not None and stored.last_good is None:
        # The file that could not be read may well have asked for shadow mode.
        return RepositorySettings(mode="shadow")
    settings = _parse(stored.last_good or "" if stored else "")
    if "mode" in settings.model_fields_set:
        return settings
    return settings.model_copy(update={"mode": workspace.settings.default_mode})


def settings_file(workspace: "Workspace", repository: Repository) -> SettingsFile | None:
    """None until the repository has been asked for its file."""
    query = sa.select(settings_files.c.last_good, settings_files.c.mistake, settings_files.c.mistake_since)
    with workspace.database.read() as connection:
        row = connection.execute(query.where(settings_files.c.repository_id == repository.id)).first()
    return SettingsFile(*row) if row else None


def store_settings(workspace: "Workspace", repository: Repository, content: bytes) -> SettingsFile:
    """Take a new version of the file; no file is an empty one. After a mistake, the last good settings stay."""
    known = settings_file(workspace, repository) or SettingsFile(None, None, None)
    try:
        text = check_settings(content, workspace.settings)
    except InvalidSettings as mistake:
        stored = SettingsFile(known.last_good, str(mistake), known.mistake_since or datetime.now(UTC))
    else:
        _apply_sources(workspace, repository, _parse(known.last_good or ""), _parse(text))
        stored = SettingsFile(text, None, None)
    values = {"last_good": stored.last_good, "mistake": stored.mistake, "mistake_since": stored.mistake_since}
    insert = workspace.database.insert(settings_files).values(repository_id=repository.id, **values)
    with workspace.database.write() as connection:
        connection.execute(insert.on_conflict_do_update(index_elements=["repository_id"], set_=values))
    return stored


def fall_back_on_history(workspace: "Workspace", repository: Repository) -> Repository:
    """If the settings file has a mistake, take its last good version from git, where it outlasts any cache."""
    stored = settings_file(workspace, repository)
    if (
        stored is None
        or stored.mistake is None
        or (history := workspace.knowledge(repository).codebase.history) is None
    ):
        return repository
    versions = [
        history.read(history.trunk[at].sha, SETTINGS_PATH) for at in history.touching(SETTINGS_PATH)[-_VERSIONS_TRIED:]
    ]
    for file in filter(None, reversed(versions)):
        with suppress(InvalidSettings):
            text = check_settings("\n".join(file.lines).encode(), workspace.settings)
            _apply_sources(workspace, repository, _parse(stored.last_good or ""), _parse(text))
            with workspace.database.write() as connection:
                connection.execute(
                    settings_files.update().filter_by(repository_id=repository.id).values(last_good=text)
                )
            break
    return workspace.repositories.by_id(repository.id) or repository


def check_settings(content: bytes, operator: OperatorSettings) -> str:
    """The file's text, if this server can use it."""
    text = decode_settings(content)
    settings = _parse(text)
    urls = [("wheels", settings.wheels), *(("packages", each.wheels) for each in settings.packages.values())]
    urls += [("dependencies", url) for url in settings.dependencies.values()]
    for key, url in urls:
        host = urlsplit(url or "").hostname
        is_on_github = key == "dependencies" and str(url).startswith(f"{operator.github_url}/")
        if host and not is_on_github and not operator.allows_host(host):
            raise mistake_at(text, key, f"the server may not reach {host}; its operator sets FIXTRAIL_ALLOWED_HOSTS")
    return text


def _apply_sources(
    workspace: "Workspace", repository: Repository, before: RepositorySettings, after: RepositorySettings
) -> None:
    """What the file never mentioned is left as `fixtrail add` set it."""
    changes: RepositoryFields = {}
    if after.package != before.package:
        changes["package"] = after.package
    if after.wheels != before.wheels:
        changes["wheels"] = after.wheels
    if after.packages != before.packages:
        changes["packages"] = {name: place.model_dump(exclude_none=True) for name, place in after.packages.items()}
    if after.dependencies != before.dependencies:
        added = {name: where for name, where in repository.dependencies.items() if name not in before.dependencies}
        changes["dependencies"] = added | after.dependencies
    if changes:
        workspace.repositories.add(repository.name, **changes)
