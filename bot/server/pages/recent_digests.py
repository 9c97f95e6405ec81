"""Keeps the digests that were shown lately, since a large tracker's takes up to minutes to make."""

import threading
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from markupsafe import Markup

from bot.behaviours.digest.build import build_digest
from bot.behaviours.digest.page import fragment
from bot.behaviours.digest.survey import survey_of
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
        self._kept: dict[object, MadeDigest] = {}
        self._making = threading.Lock()

    def of(self, repository: Repository, day: date | None) -> MadeDigest:
        """The week that holds `day`, or else the last seven days. A deletion or a change of settings shows at once."""
        survey = survey_of(self._workspace, repository, day)
        deletions = len(deleted_from(self._workspace.database, repository))
        key = (repository, survey.week, survey.settings.model_dump_json(), deletions)
        if made := self._fresh().get(key):
            return made
        # One at a time, so that an impatient reload waits for the first load's work instead of repeating it.
        with self._making:
            kept = self._fresh()
            made = kept.get(key) or MadeDigest(fragment(build_digest(survey), survey), datetime.now(UTC))
            self._kept = dict(list((kept | {key: made}).items())[-MOST_KEPT:])
        return made

    def _fresh(self) -> dict[object, MadeDigest]:
        now = datetime.now(UTC)
        return {key: made for key, made in self._kept.items() if now - made.made_at < KEPT_FOR}
