"""The list of stored issues, and each one's text, card and history with the bot."""

from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response

from bot.behaviours.follow.store import DiagnosisStore
from bot.diagnosis.card.facts import card_of
from bot.diagnosis.card.text import write_card
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.reports import question_about
from bot.runtime.service import Service
from bot.server.pages.activity import PAGE_SIZE, deeds_on, issue_number
from bot.server.pages.knowing import current_knowledge
from bot.server.pages.visits import REPOSITORY_PATH, CurrentService, NamedRepository, Refusal, go_to, page
from bot.stored_settings import settings_for
from index.store.repositories import Repository
from index.threads.model import Thread
from signatures import FixtrailError

_MOST_WORDS = 10

router = APIRouter(prefix=REPOSITORY_PATH)


@router.get("/issues")
def issues(
    request: Request, service: CurrentService, repository: NamedRepository, q: str = "", state: str = "", skip: str = ""
) -> Response:
    threads, words = service.workspace.knowledge(repository).threads, q.replace("\0", " ").split()[:_MOST_WORDS]
    digits = q.strip().removeprefix("#")
    if digits.isdecimal() and len(digits) < 10 and threads.get(int(digits)):
        return go_to(f"/repositories/{repository.name}/issues/{int(digits)}")
    state, offset = state if state in ("open", "closed") else "", int(skip) if skip.isdecimal() and len(skip) < 9 else 0
    found = threads.search(words, state, PAGE_SIZE + 1, offset)
    older = urlencode({"q": q, "state": state, "skip": offset + PAGE_SIZE}) if len(found) > PAGE_SIZE else None
    return page(request, "issues", repository=repository, threads=found[:PAGE_SIZE], q=q, state=state, older=older)


@router.get("/issues/{number}")
def one_issue(request: Request, service: CurrentService, repository: NamedRepository, number: str) -> Response:
    wanted, knowledge = issue_number(number), service.workspace.knowledge(repository)
    thread, deeds = knowledge.threads.get(wanted), deeds_on(service.outbox(repository), wanted)
    if thread is None and not deeds:
        raise Refusal(404, "No such issue", f"Nothing is stored about #{wanted} in {repository.name}.")
    return page(
        request,
        "issue",
        200,
        repository=repository,
        number=wanted,
        thread=thread,
        deeds=deeds,
        diagnoses=DiagnosisStore(service.workspace.database, repository.id).about(wanted),
        corrections=knowledge.corrections.about(wanted),
        **{"diagnosis": None, "card": None, "problem": None} | _today(service, repository, thread),
    )


def _today(service: Service, repository: Repository, thread: Thread | None) -> dict[str, object]:
    if thread is None or thread.kind != "issue":
        return {}
    try:
        knowledge = current_knowledge(service, repository)
        diagnosis = diagnose(knowledge, question_about(knowledge, thread), settings_for(service.workspace, repository))
        return {"diagnosis": diagnosis, "card": write_card(card_of(diagnosis))}
    except FixtrailError as error:
        return {"problem": str(error)}
