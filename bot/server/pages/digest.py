"""The digest of any week."""

from datetime import UTC, date, datetime, timedelta

from fastapi import APIRouter, Request, Response

from bot.server.pages.recent_digests import RecentDigests
from bot.server.pages.visits import REPOSITORY_PATH, CurrentService, NamedRepository, page
from index.store.activity import Activity
from signatures.errors import FixtrailError

_WEEK = timedelta(days=7)
router = APIRouter(prefix=REPOSITORY_PATH)


@router.get("/digest")
def digest(request: Request, service: CurrentService, repository: NamedRepository, week: str = "") -> Response:
    recent: RecentDigests = request.app.state.recent_digests
    try:
        day = _day(week)
        made = recent.of(repository, day)
    except FixtrailError as error:
        return page(request, "digest", 400, repository=repository, week=week, mistake=str(error))
    today = datetime.now(UTC).date()
    # An imported tracker may have ended long ago.
    newest = Activity(service.workspace.database, repository.id).last_opened()
    last_filed = newest.date() if newest else today
    return page(
        request,
        "digest",
        repository=repository,
        week=week,
        mistake=None,
        made=made,
        last_filed=last_filed if last_filed < (day or today) - _WEEK else None,
        earlier=(day or today) - _WEEK,
        later=day and (day + _WEEK if day + _WEEK < today else ""),
    )


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise FixtrailError("write the day as 2024-07-31") from None
