"""The backlog: every open issue, grouped by what is known of it."""

import threading
from urllib.parse import urlencode

from cachetools import TTLCache, cachedmethod
from fastapi import APIRouter, Request, Response

from bot.behaviours.backlog.backlog import Backlog, build_backlog
from bot.behaviours.backlog.judge import GROUPS
from bot.behaviours.backlog.selection import Selection
from bot.behaviours.backlog.snapshot import Snapshot
from bot.behaviours.links import deleted_from
from bot.runtime.service import Service
from bot.server.pages.knowing import current_knowledge
from bot.server.pages.recent_digests import KEPT_FOR, MOST_KEPT
from bot.server.pages.visits import REPOSITORY_PATH, NamedRepository, Refusal, page
from bot.stored_settings import settings_for
from index.store.repositories import Repository
from signatures import FixtrailError

SHOWN_OF_EACH_GROUP = 25

router = APIRouter(prefix=REPOSITORY_PATH)


class RecentBacklogs:
    """A large tracker's takes a minute to make, and each filter would make it again."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._kept: TTLCache[object, Backlog] = TTLCache(MOST_KEPT, KEPT_FOR.total_seconds())
        self._making = threading.Condition()

    def of(self, repository: Repository) -> Backlog:
        return self._made(repository, len(deleted_from(self._service.workspace.database, repository)))

    @cachedmethod(lambda self: self._kept, condition=lambda self: self._making)
    def _made(self, repository: Repository, _deletions: int) -> Backlog:
        settings = settings_for(self._service.workspace, repository)
        return build_backlog(Snapshot(current_knowledge(self._service, repository), settings))


@router.get("/backlog")
def backlog(
    request: Request, repository: NamedRepository, group: str = "", label: str = "", assignee: str = ""
) -> Response:
    try:
        whole: Backlog = request.app.state.recent_backlogs.of(repository)
    except FixtrailError as error:
        raise Refusal(503, "The backlog cannot be judged now", f"{error}.") from None
    selection = Selection(label.split(",") if label.strip() else (), assignee.strip())
    return page(
        request,
        "backlog",
        repository=repository,
        backlog=whole.only([group] if group else (), selection),
        groups=GROUPS,
        chosen={"group": group, "label": label, "assignee": assignee},
        narrowed=urlencode({"label": label, "assignee": assignee}),
        shown=None if group else SHOWN_OF_EACH_GROUP,
        issue_url=f"/repositories/{repository.name}/issues/{{}}".format,
    )
