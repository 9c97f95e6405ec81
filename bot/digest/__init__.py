"""The weekly digest: what a maintainer should know and do, most urgent first."""

from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bot.workspace import Workspace
    from index.store.repositories import Repository

__all__ = ["digest_page"]


def digest_page(workspace: "Workspace", repository: "Repository", day: date | None) -> str:
    """The week that holds `day`, or else the last seven days, as a safe HTML fragment with its styles and charts.

    Its headings start at `h2`. Raises `FixtrailError` for a week that has not begun.
    """
    # Reading the settings imports this package, and must not load all that a digest needs.
    from bot.digest.build import build_digest
    from bot.digest.page import fragment
    from bot.digest.survey import survey_of

    survey = survey_of(workspace, repository, day)
    return fragment(build_digest(survey), survey)
