"""The backlog: every open issue, grouped by what is known of it."""

import threading
from dataclasses import replace
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response

from bot.behaviours.backlog.backlog import VIEWS
from bot.behaviours.backlog.live import LiveBacklog
from bot.behaviours.backlog.selection import Selection
from bot.behaviours.backlog.snapshot import Snapshot
from bot.behaviours.links import deleted_from
from bot.runtime.service import Service
from bot.server.pages.knowing import current_knowledge
from bot.server.pages.visits import REPOSITORY_PATH, NamedRepository, Refusal, page
from bot.stored_settings import settings_for
from index.store.repositories import Repository
from signatures import FixtrailError

SHOWN_OF_EACH_GROUP = 10
PAGE_SIZE = 100
PATIENCE_SECONDS = 2
_SECONDS_TO_RELOAD = "2"

router = APIRouter(prefix=REPOSITORY_PATH)


class LiveBacklogs:
    """One for each repository whose backlog has been asked for."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._kept: dict[int, tuple[object, LiveBacklog]] = {}
        self._lock = threading.Lock()

    def of(self, repository: Repository) -> LiveBacklog:
        """A deletion or a change of settings starts it afresh."""
        service, workspace = self._service, self._service.workspace
        settings = settings_for(workspace, repository)
        key = repository, settings, len(deleted_from(workspace.database, repository))
        with self._lock:
            kept_key, live = self._kept.get(repository.id, (None, None))
            if live is None or kept_key != key:
                if live:
                    live.stop()
                live = LiveBacklog(
                    lambda: Snapshot(workspace.knowledge(repository), settings),
                    lambda progress: current_knowledge(service, repository, progress, is_indexed=bool(progress)),
                )
                self._kept[repository.id] = key, live
            return live

    def stop(self) -> None:
        with self._lock:
            for _, live in self._kept.values():
                live.stop()


@router.get("/backlog")
def backlog(
    request: Request,
    repository: NamedRepository,
    group: str = "",
    label: str = "",
    assignee: str = "",
    start: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    if group and group not in VIEWS:
        raise Refusal(404, "No such group", f"Choose among {', '.join(VIEWS)}.")
    live: LiveBacklog = request.app.state.backlogs.of(repository)
    try:
        whole = live.shown(Selection([label], assignee), PATIENCE_SECONDS)
    except FixtrailError as error:
        raise Refusal(503, "The backlog cannot be judged now", f"{error}.") from None

    def address(view: str, first: int = 0) -> str:
        chosen = {"group": view, "label": label, "assignee": assignee, "start": first}
        return f"?{urlencode({name: value for name, value in chosen.items() if value})}"

    viewed, stage, end = whole.only([group] if group else ()), live.stage, start + PAGE_SIZE
    response = page(
        request,
        "backlog",
        repository=repository,
        backlog=replace(viewed, issues=viewed.issues[start:end]) if group else viewed,
        counts=whole.counts,
        views=VIEWS,
        view_url=address,
        chosen={"group": group, "label": label, "assignee": assignee},
        shown=slice(None if group else SHOWN_OF_EACH_GROUP),
        earlier=group and start and address(group, max(start - PAGE_SIZE, 0)),
        later=group and end < len(viewed.issues) and address(group, end),
        stage=stage,
    )
    # A page with rows is not reloaded under somebody who is copying from it.
    if stage and not viewed.issues:
        response.headers["Refresh"] = _SECONDS_TO_RELOAD
    return response
