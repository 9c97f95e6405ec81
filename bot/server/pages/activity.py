"""What the bot did, or in shadow mode would have done, and why; also where it stayed silent."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response

from bot.behaviours.follow import plan
from bot.behaviours.follow.store import DiagnosisStore
from bot.outbox.audit_log import AuditLine, summarise
from bot.outbox.outbox import Outbox
from bot.runtime.service import Service
from bot.server.pages.visits import REPOSITORY_PATH, CurrentService, NamedRepository, Refusal, go_to, page
from index.store.repositories import Repository
from index.threads.model import LARGEST_NUMBER

PAGE_SIZE = 50
SILENCE_DAYS = 14
router = APIRouter(prefix=REPOSITORY_PATH)


@dataclass(frozen=True, slots=True)
class Deed:
    number: int
    outcome: str
    """As in the trail, or `pending`."""
    summary: str
    reason: str
    at: datetime
    body: str | None = None


@router.get("")
def activity(
    request: Request, service: CurrentService, repository: NamedRepository, until: str = "", issue: str = ""
) -> Response:
    if issue.strip():
        return go_to(f"/repositories/{repository.name}/issues/{issue_number(issue)}")
    outbox = service.outbox(repository)
    lines = outbox.audit_log.lines(until=_moment(until) if until else None, limit=PAGE_SIZE + 1)
    deeds = [*([] if until else _pending(outbox, None)), *_done(outbox, lines[:PAGE_SIZE])]
    return page(
        request,
        "activity",
        repository=repository,
        is_installed=service.installations.of(repository) is not None,
        is_shadow=outbox.shadow,
        deeds=deeds,
        titles=_titles(service, repository, {deed.number for deed in deeds}),
        older=urlencode({"until": lines[-1].created_at.isoformat()}) if len(lines) > PAGE_SIZE else None,
    )


@router.get("/silent")
def silences(request: Request, service: CurrentService, repository: NamedRepository, until: str = "") -> Response:
    end = _moment(until) if until else datetime.now(UTC)
    start = end - timedelta(days=SILENCE_DAYS)
    made = DiagnosisStore(service.workspace.database, repository.id).between(start, end)
    comments = service.outbox(repository).entries(purpose=plan.COMMENT)
    asked = {(entry.action.number, 0) for entry in comments if entry.action.reason == plan.ASKS}
    silent = [each for each in made if each.verdict == "none" or each.withheld]
    silent = [each for each in silent if (each.number, each.comment_id) not in asked]
    silent.sort(key=lambda each: each.created_at, reverse=True)
    if len(silent) > PAGE_SIZE:
        silent, start = silent[:PAGE_SIZE], silent[PAGE_SIZE - 1].created_at
    installation = service.installations.of(repository)
    return page(
        request,
        "silent",
        repository=repository,
        silent=silent,
        start=start,
        end=end,
        titles=_titles(service, repository, {each.number for each in silent}),
        older=urlencode({"until": start.isoformat()}) if installation and installation.installed_at < start else None,
    )


def deeds_on(outbox: Outbox, number: int) -> list[Deed]:
    return [*_pending(outbox, number), *_done(outbox, outbox.audit_log.lines(number=number))]


def _pending(outbox: Outbox, number: int | None) -> list[Deed]:
    entries = sorted(outbox.entries(number, state="pending"), key=lambda entry: entry.planned_at, reverse=True)
    return [
        Deed(
            entry.action.number,
            "pending",
            summarise(entry.action, is_edit=entry.github_id is not None),
            entry.action.reason,
            entry.planned_at,
            getattr(entry.action, "body", None),
        )
        for entry in entries[:PAGE_SIZE]
    ]


def _done(outbox: Outbox, lines: list[AuditLine]) -> list[Deed]:
    """Only a comment's latest text is kept, so it is shown with the one line that it belongs to."""
    deeds, seen = [], set()
    for line in lines:
        key = (line.number, line.purpose, line.subject)
        entry = None if key in seen else outbox.get(*key)
        seen.add(key)
        body = getattr(entry.action, "body", None) if entry and entry.planned_at <= line.created_at else None
        deeds.append(Deed(line.number, line.outcome, line.summary, line.reason, line.created_at, body))
    return deeds


def _titles(service: Service, repository: Repository, numbers: set[int]) -> dict[int, str]:
    threads = service.workspace.knowledge(repository).threads
    return {thread.number: thread.title for thread in threads.each(sorted(numbers))}


def issue_number(text: str) -> int:
    digits = text.strip().removeprefix("#")
    if not (digits.isdecimal() and len(digits) <= len(str(LARGEST_NUMBER)) and 0 < int(digits) <= LARGEST_NUMBER):
        raise Refusal(400, "That is not an issue number", "Go back and give one such as 123.")
    return int(digits)


def _moment(text: str) -> datetime:
    try:
        return max(datetime.fromisoformat(text).astimezone(UTC), datetime.fromtimestamp(0, UTC))
    except (ValueError, OverflowError):
        raise Refusal(400, "That link is damaged", "Its time cannot be read.") from None
