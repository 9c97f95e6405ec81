"""The digest of any week."""

from datetime import UTC, date, datetime, timedelta

from fastapi import APIRouter, Request, Response
from markupsafe import Markup

from bot.digest import digest_page
from bot.pages.visits import REPOSITORY_PATH, CurrentService, NamedRepository, page
from signatures.errors import FixtrailError

_WEEK = timedelta(days=7)
router = APIRouter(prefix=REPOSITORY_PATH)


@router.get("/digest")
def digest(request: Request, service: CurrentService, repository: NamedRepository, week: str = "") -> Response:
    try:
        day = _day(week)
        fragment = Markup(digest_page(service.workspace, repository, day))
    except FixtrailError as error:
        return page(request, "digest", 400, repository=repository, week=week, mistake=str(error))
    today = datetime.now(UTC).date()
    threads = service.workspace.knowledge(repository).threads
    # An imported tracker may have ended long ago.
    last_filed = next((thread.created_at.date() for thread in threads.each(threads.numbers()[-1:])), today)
    return page(
        request,
        "digest",
        repository=repository,
        week=week,
        mistake=None,
        fragment=fragment,
        last_filed=last_filed if last_filed < (day or today) - _WEEK else None,
        earlier=(day or today) - _WEEK,
        later=day and (day + _WEEK if day + _WEEK < today else ""),
    )


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise FixtrailError("write the day as 2024-07-31") from None
