"""Keeps the digests that were shown lately, since a large tracker's takes up to minutes to make."""

import threading
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from cachetools import TTLCache, cachedmethod
from markupsafe import Markup

from bot.behaviours.digest.build import build_digest
from bot.behaviours.digest.page import fragment
from bot.behaviours.digest.survey import Survey, survey_of
from bot.behaviours.links import deleted_from
from bot.workspace import Workspace
from index.store.repositories import Repository

KEPT_FOR = timedelta(minutes=5)
MOST_KEPT = 16


@dataclass(frozen=True, slots=True)
class MadeDigest:
    fragment: Markup
    made_at: datetime


class RecentDigests:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._kept: TTLCache[object, MadeDigest] = TTLCache(MOST_KEPT, KEPT_FOR.total_seconds())
        self._making = threading.Condition()

    def of(self, repository: Repository, day: date | None) -> MadeDigest:
        """The week that holds `day`, or else the last seven days. A deletion or a change of settings shows at once."""
        survey = survey_of(self._workspace, repository, day)
        deletions = len(deleted_from(self._workspace.database, repository))
        return self._made((repository, survey.week, survey.settings.model_dump_json(), deletions), survey)

    # With a condition, a reload waits for the first load's work instead of repeating it.
    @cachedmethod(lambda self: self._kept, key=lambda _self, key, _survey: key, condition=lambda self: self._making)
    def _made(self, _key: object, survey: Survey) -> MadeDigest:
        return MadeDigest(fragment(build_digest(survey), survey), datetime.now(UTC))
