"""The list of stored issues with its search, and each one's thread, card and history with the bot."""

import re
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response

from bot.behaviours.follow.restraint import may_ask
from bot.behaviours.follow.store import DiagnosisStore
from bot.diagnosis.card.facts import card_of
from bot.diagnosis.card.text import write_card
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.reports import question_about
from bot.record.marks import without_quiet_checks
from bot.record.outcomes import name_of
from bot.record.report import build_record, ending_in_words
from bot.runtime.service import Service
from bot.server.pages.activity import PAGE_SIZE, deeds_on, issue_number
from bot.server.pages.knowing import current_knowledge
from bot.server.pages.record import forms_for
from bot.server.pages.visits import REPOSITORY_PATH, CurrentService, NamedRepository, Refusal, go_to, page
from bot.stored_settings import settings_for
from index.knowledge import Knowledge
from index.store.repositories import Repository
from index.threads.model import Thread
from signatures import FixtrailError

_MOST_TERMS = 10
_TERM = re.compile(r'["“]([^"“”]+)["”]|(\S+)')
_THREAD = re.compile(
    r"(?:(?:\S*/)?(?P<repository>[\w.-]+/[\w.-]+)(?:/issues/|/pull/|#)|#)?(?P<number>\d{1,9})"
    r"(?(repository)(?:[/?#]\S*?(?P<comment>(?<=#)issuecomment-\d+)?)?)",
    re.ASCII,
)

router = APIRouter(prefix=REPOSITORY_PATH)


@router.get("/issues")
def issues(
    request: Request, service: CurrentService, repository: NamedRepository, q: str = "", state: str = "", skip: str = ""
) -> Response:
    """A number or an address alone opens its thread. Beside words, it puts that thread first."""
    threads, terms = service.workspace.knowledge(repository).threads, _TERM.findall(q.replace("\0", " "))[:_MOST_TERMS]
    named = [match for _, word in terms if (match := _THREAD.fullmatch(word))]
    own = [each for each in named if (each["repository"] or repository.name).lower() == repository.name.lower()]
    first = list(threads.each([int(each["number"]) for each in own]))
    if first and len(terms) == 1:
        anchor = f"#{own[0]['comment']}" if own[0]["comment"] else ""
        return go_to(f"/repositories/{repository.name}/issues/{first[0].number}{anchor}")
    state, offset = state if state in ("open", "closed") else "", int(skip) if skip.isdecimal() and len(skip) < 9 else 0
    found = threads.search([phrase or word for phrase, word in terms], state, PAGE_SIZE + 1, offset)
    older = urlencode({"q": q, "state": state, "skip": offset + PAGE_SIZE}) if len(found) > PAGE_SIZE else None
    shown = {thread.number: thread for thread in (*([] if offset else first), *found[:PAGE_SIZE])}
    elsewhere = next((each["repository"] for each in named if each not in own), None)
    values = {"threads": shown.values(), "q": q, "state": state, "older": older, "elsewhere": elsewhere}
    return page(request, "issues", 200, repository=repository, **values)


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
        maintainers=knowledge.maintainers(),
        forms=forms_for(request, repository),
        deeds=deeds,
        diagnoses=DiagnosisStore(service.workspace.database, repository.id).about(wanted),
        corrections=knowledge.corrections.about(wanted),
        **dict.fromkeys(("diagnosis", "card", "problem", "ending", "recorded")) | _today(service, repository, thread),
    )


def _ending(knowledge: Knowledge, thread: Thread) -> dict[str, object] | None:
    """Return what the thread itself says of its fix or its original, and the comment that says so."""
    ending = knowledge.resolution(thread.number, follow_duplicates=False)
    if ending is None or (ending.ending in ("open", "closed") and not ending.fixes):
        return None
    words, source = ending_in_words(ending), ending.source
    if ending.fixes and ending.ending != "fixed":
        words, source = f"{words} A fix is proposed in {name_of(ending.fixes[0].fix)}.", ending.fixes[0].source
    elif ending.fixes and ending.fixes[0].is_change:
        release = knowledge.packages.status(ending.fixes[0].fix).first_release
        words += f" It was first released in {release}." if release else ""
    return {"words": words, "comment_id": source and source.comment_id}


def _today(service: Service, repository: Repository, thread: Thread | None) -> dict[str, object]:
    if thread is None or thread.kind != "issue":
        return {}
    try:
        knowledge = current_knowledge(service, repository)
        settings = without_quiet_checks(knowledge, settings_for(service.workspace, repository), thread.number)
        diagnosis = diagnose(knowledge, question_about(knowledge, thread), settings)
        asks = diagnosis.request and may_ask(settings.diagnosis, thread, knowledge.maintainers())
        return {
            "diagnosis": diagnosis,
            "card": write_card(card_of(diagnosis)),
            "asks": asks,
            "ending": _ending(knowledge, thread),
            "recorded": build_record(knowledge, settings, numbers=[thread.number]).rows,
        }
    except FixtrailError as error:
        return {"problem": str(error)}
