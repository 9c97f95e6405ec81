"""The box to paste a traceback into, and its diagnosis with the evidence. Nothing is stored or posted."""

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from bot.checks.question import Question
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.result import Diagnosis
from bot.runtime.service import Service
from bot.server.pages.visits import REPOSITORY_PATH, CurrentService, NamedRepository, page, read_form
from bot.stored_settings import settings_for
from index.store.repositories import Repository
from signatures.errors import FixtrailError

MAX_CHARACTERS = 1_000_000
_MOST_BYTES_SENT = 9 * MAX_CHARACTERS
"""A form sends a Chinese character as nine bytes."""
router = APIRouter(prefix=REPOSITORY_PATH)


@router.get("/diagnose")
def empty_box(request: Request, service: CurrentService, repository: NamedRepository) -> Response:
    return _box(request, service, repository, "")


@router.post("/diagnose")
async def pasted(request: Request, service: CurrentService, repository: NamedRepository) -> Response:
    form = await read_form(request, limit=_MOST_BYTES_SENT)
    return await run_in_threadpool(_answer, request, service, repository, form.get("report", "").replace("\r\n", "\n"))


def _answer(request: Request, service: Service, repository: Repository, text: str) -> Response:
    if not text.strip():
        return _box(request, service, repository, "", 422, mistake="Paste a traceback or a whole report first.")
    if len(text) > MAX_CHARACTERS:
        mistake = f"That is {len(text):,} characters, and the box takes {MAX_CHARACTERS:,}. Keep the part that fails."
        return _box(request, service, repository, text, 413, mistake=mistake)
    try:
        return _box(request, service, repository, text, diagnosis=_diagnose(service, repository, text))
    except FixtrailError as error:
        return _box(request, service, repository, text, 503, mistake=f"It could not be checked: {error}")


def _diagnose(service: Service, repository: Repository, text: str) -> Diagnosis:
    knowledge = service.workspace.knowledge(repository)
    if service.is_connected and (installation := service.active(repository)):
        # The workers keep its index current, but this machine may be one that only receives.
        service.mirrors.bring_up_to_date(repository, installation.code_change, service.client(repository))
    else:
        knowledge.codebase.refresh()
        knowledge.update_index()
    return diagnose(knowledge, Question("", text), settings_for(service.workspace, repository))


def _box(
    request: Request,
    service: Service,
    repository: Repository,
    text: str,
    status: int = 200,
    *,
    diagnosis: Diagnosis | None = None,
    mistake: str | None = None,
) -> Response:
    installation = service.installations.of(repository)
    values = {"text": text, "diagnosis": diagnosis, "mistake": mistake}
    is_loading = installation is not None and not installation.ready
    return page(request, "paste", status, repository=repository, is_loading=is_loading, **values)
