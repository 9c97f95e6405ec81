"""The box to paste a traceback into, and its diagnosis with the card and the evidence. Nothing is posted."""

import re
import secrets
import threading
from urllib.parse import quote, urlencode

from cachetools import TTLCache
from fastapi import APIRouter, Depends, Request, Response
from starlette.concurrency import run_in_threadpool

from bot.checks.question import Question
from bot.diagnosis.card.facts import card_of
from bot.diagnosis.card.text import write_card
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.result import Diagnosis
from bot.record.marks import without_quiet_checks
from bot.runtime.service import Service
from bot.server.pages.knowing import current_knowledge
from bot.server.pages.login import LoginNeeded, require_login
from bot.server.pages.visits import (
    REPOSITORY_PATH,
    CurrentServer,
    CurrentService,
    NamedRepository,
    go_to,
    has_token,
    page,
    read_form,
    repository_named,
)
from bot.stored_settings import settings_for
from index.store.repositories import Repository
from index.threads.model import Thread
from signatures import FixtrailError

MAX_CHARACTERS = 1_000_000
KEPT_SECONDS = 3600
_MOST_BYTES_SENT = 9 * MAX_CHARACTERS
"""A form sends a Chinese character as nine bytes."""
_MOST_CHARACTERS_KEPT = 20_000_000
_LEAST_SIZE = 10_000

router = APIRouter(prefix=REPOSITORY_PATH)


class Pastes:
    """Keeps what was pasted, so that its answer has an address to come back to, also after logging in."""

    def __init__(self) -> None:
        self._kept: TTLCache[str, Question] = TTLCache(_MOST_CHARACTERS_KEPT, KEPT_SECONDS, getsizeof=_size)
        self._lock = threading.Lock()

    def add(self, question: Question) -> str:
        key = secrets.token_urlsafe(16)
        with self._lock:
            self._kept[key] = question
        return key

    def get(self, key: str) -> Question | None:
        with self._lock:
            return self._kept.get(key)


def _size(question: Question) -> int:
    return max(len(question.title) + len(question.body), _LEAST_SIZE)


@router.post("/diagnose")
async def pasted(request: Request, running: CurrentServer, owner: str, name: str) -> Response:
    """The text is kept before the login is checked, so that an ended login does not lose it."""
    form = await read_form(request, limit=_MOST_BYTES_SENT, needs_token=False)
    question = Question(form.get("title", ""), form.get("report", "").replace("\r\n", "\n"))
    answer = f"{quote(request.scope['path'])}?paste={request.app.state.pastes.add(question)}"
    try:
        await run_in_threadpool(require_login, request)
    except LoginNeeded:
        return go_to(f"/login?{urlencode({'next': answer})}" if question.body else "/login")
    if has_token(request, form):
        return go_to(answer)
    repository = await run_in_threadpool(repository_named, running, owner, name)
    mistake: dict[str, object] = {"mistake": "That form is out of date. Send it again."}
    return _box(request, running.service, repository, question, 403, mistake)


@router.get("/diagnose", dependencies=[Depends(require_login)])
def box(request: Request, service: CurrentService, repository: NamedRepository, paste: str = "") -> Response:
    question = request.app.state.pastes.get(paste)
    status, answer = _answer(service, repository, question) if paste else (200, {})
    return _box(request, service, repository, question or Question("", ""), status, answer)


def _box(
    request: Request, service: Service, repository: Repository, pasted: Question, status: int, answer: dict[str, object]
) -> Response:
    installation = service.installations.of(repository)
    values = {"diagnosis": None, "stored": None, "mistake": None, "title": pasted.title, "text": pasted.body} | answer
    is_loading = installation is not None and not installation.ready
    return page(request, "paste", status, repository=repository, is_loading=is_loading, **values)


def _answer(service: Service, repository: Repository, question: Question | None) -> tuple[int, dict[str, object]]:
    if question is None:
        return 410, {"mistake": "That text is no longer kept. Paste it again."}
    if not question.body.strip():
        return 422, {"mistake": "Paste a traceback or a whole report first."}
    if (length := len(question.body)) > MAX_CHARACTERS:
        advice = f"That is {length:,} characters, and the box takes {MAX_CHARACTERS:,}. Keep the part that fails."
        return 413, {"mistake": advice}
    try:
        knowledge = current_knowledge(service, repository)
        settings = without_quiet_checks(knowledge, settings_for(service.workspace, repository), None)
        diagnosis = diagnose(knowledge, question, settings)
        if stored := _stored_as(diagnosis):
            question = Question(
                question.title or stored.title, question.body, stored.number, author=stored.author.login
            )
            diagnosis = diagnose(knowledge, question, settings)
        asks = diagnosis.request and settings.diagnosis.ask_for_missing
        card = write_card(card_of(diagnosis), with_findings=not diagnosis.comment)
        return 200, {"diagnosis": diagnosis, "stored": stored, "asks": asks, "card": card}
    except FixtrailError as error:
        return 503, {"mistake": f"It could not be checked: {error}"}


def _stored_as(diagnosis: Diagnosis) -> Thread | None:
    """The stored issue whose whole text was pasted. Copying from a page loses the punctuation of its Markdown."""
    inquiry = diagnosis.inquiry
    pasted = _letters(inquiry.question.body)
    issues = inquiry.knowledge.threads.get_many(match.number for match in diagnosis.matches if match.kind == "issue")
    return next(
        (t for t in issues.values() if t.body and pasted in (_letters(t.body), _letters(t.title + t.body))), None
    )


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
