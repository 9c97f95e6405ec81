"""The track record, with the buttons that mark a comment and turn a quiet check on again."""

from collections.abc import Mapping
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from bot.behaviours.track_record import KEEP_RECORD
from bot.jobs import tasks
from bot.record.marks import Mark, quiet_checks, set_mark, turn_on
from bot.record.report import LEGEND, build_record
from bot.record.store import LIVE, RecordStore
from bot.runtime.service import Service
from bot.server.pages.activity import issue_number
from bot.server.pages.knowing import current_knowledge
from bot.server.pages.logins import form_token
from bot.server.pages.visits import (
    REPOSITORY_PATH,
    CurrentService,
    NamedRepository,
    Refusal,
    cookie_of,
    go_to,
    is_own_path,
    page,
    read_form,
)
from bot.stored_settings import settings_for
from index.store.repositories import Repository
from signatures import FixtrailError

ROWS_A_PAGE = 25
_MARKS: dict[str, Mark | None] = {"right": "right", "wrong": "wrong", "none": None}

router = APIRouter(prefix=REPOSITORY_PATH)


@router.get("/record")
def record(
    request: Request,
    service: CurrentService,
    repository: NamedRepository,
    of: str = "",
    check: str = "",
    outcome: str = "",
    skip: str = "",
) -> Response:
    try:
        knowledge = current_knowledge(service, repository, is_indexed=False)
        built = build_record(knowledge, settings_for(service.workspace, repository), of_replay=of == "replay" or None)
    except FixtrailError as error:
        raise Refusal(503, "The record cannot be read now", f"{error}.") from None
    store = RecordStore(knowledge)
    rows = [row for row in built.rows if check in ("", row.comment.claim.check) and outcome in ("", row.outcome.result)]
    offset = int(skip) if skip.isdecimal() and len(skip) < 9 else 0
    chosen = {"of": of, "check": check, "outcome": outcome}
    return page(
        request,
        "record",
        repository=repository,
        record=built,
        legend=LEGEND,
        rows=rows[offset : offset + ROWS_A_PAGE],
        chosen=chosen,
        has_both=store.has(LIVE) and store.has(["replay"]),
        older=urlencode(chosen | {"skip": offset + ROWS_A_PAGE}) if rows[offset + ROWS_A_PAGE :] else None,
        forms=forms_for(request, repository),
    )


def forms_for(request: Request, repository: Repository) -> dict[str, str]:
    """Return what the record's buttons need: where they post, and the page to come back to."""
    back = f"{request.url.path}?{request.url.query}".removesuffix("?")
    return {"address": _address(repository), "token": form_token(cookie_of(request)), "back": back}


@router.post("/record/mark")
async def mark(request: Request, service: CurrentService, repository: NamedRepository) -> Response:
    form = await read_form(request)
    marked = await run_in_threadpool(_mark, service, repository, form)
    return go_to(f"{_back(repository, form)}#{marked}")


def _mark(service: Service, repository: Repository, form: Mapping[str, str]) -> str:
    knowledge, number = service.workspace.knowledge(repository), issue_number(form.get("number", ""))
    comments = {each.id: each for each in RecordStore(knowledge).said([*LIVE, "replay"], [number])}
    if (comment := comments.get(form.get("comment", ""))) is None or form.get("mark") not in _MARKS:
        raise Refusal(404, "No such comment in the record", "Nothing was marked. Go back and reload the page.")
    set_mark(knowledge, comment, _MARKS[form["mark"]])
    if service.is_connected and service.active(repository):
        service.jobs.add(tasks.CHANGED, repository.github_id, number)
    return comment.id


@router.post("/record/turn-on")
async def turn_check_on(request: Request, service: CurrentService, repository: NamedRepository) -> Response:
    form = await read_form(request)
    await run_in_threadpool(_turn_on, service, repository, form.get("check", ""))
    return go_to(_back(repository, form))


def _turn_on(service: Service, repository: Repository, check: str) -> None:
    knowledge = service.workspace.knowledge(repository)
    if any(each.check == check for each in quiet_checks(knowledge)):
        turn_on(knowledge, check)
        if service.is_connected and service.active(repository):
            service.jobs.add(KEEP_RECORD, repository.github_id)


def _address(repository: Repository) -> str:
    return f"/repositories/{repository.name}/record"


def _back(repository: Repository, form: Mapping[str, str]) -> str:
    return back if is_own_path(back := form.get("back", "")) else _address(repository)
