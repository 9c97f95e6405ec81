"""Reads a delivery's JSON: whether it is well formed, whether it matters, and what it is about."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, AliasPath, BaseModel, Field, ValidationError

from bot.jobs.deliveries import Delivery
from index.store.repositories import check_name
from index.threads.model import LARGEST_NUMBER, Actor, Comment, Thread
from index.threads.records import comment_from_json, thread_from_json
from signatures.errors import FixtrailError

THREAD_EVENTS = ("issues", "issue_comment", "pull_request")
CODE_EVENTS = ("push", "release", "create", "delete")
INSTALLATION_EVENTS = ("installation", "installation_repositories")
KNOWN_EVENTS = (*THREAD_EVENTS, *CODE_EVENTS, *INSTALLATION_EVENTS, "repository")
_PULL_ACTIONS = ("opened", "edited", "closed", "reopened")
_TIMELINE_ACTIONS = ("closed", "reopened", "labeled", "unlabeled", "assigned", "unassigned", "milestoned")
_LEAVING = ("deleted", "removed", "transferred")
GitHubId = Annotated[int, Field(ge=0, lt=2**63)]


class MalformedDelivery(FixtrailError):
    """Not something that GitHub would send."""


def _repository_name(name: str) -> str:
    check_name(name)
    return name


class NamedRepository(BaseModel):
    id: GitHubId
    full_name: Annotated[str, AfterValidator(_repository_name)]
    default_branch: str | None = None
    archived: bool = False

    @property
    def owner(self) -> str:
        return self.full_name.partition("/")[0]


class Payload(BaseModel):
    """The parts that fixtrail reads."""

    action: str = ""
    repository: NamedRepository | None = None
    installation_id: GitHubId | None = Field(None, validation_alias=AliasPath("installation", "id"))
    account: str | None = Field(None, validation_alias=AliasPath("installation", "account", "login"))
    sender: dict[str, Any] | None = None
    issue: dict[str, Any] | None = None
    pull_request: dict[str, Any] | None = None
    comment: dict[str, Any] | None = None
    label: str | None = Field(None, validation_alias=AliasPath("label", "name"))
    assignee: str | None = Field(None, validation_alias=AliasPath("assignee", "login"))
    previous_body: str | None = Field(None, validation_alias=AliasPath("changes", "body", "from"))
    old_issue: object = Field(None, validation_alias=AliasPath("changes", "old_issue"))
    ref: str = ""
    ref_type: str = ""
    before: str = ""
    repositories: list[NamedRepository] | None = None
    repositories_added: list[NamedRepository] = Field(default_factory=list)
    repositories_removed: list[NamedRepository] = Field(default_factory=list)

    @property
    def actor(self) -> Actor:
        login = str((self.sender or {}).get("login") or "")
        is_bot = (self.sender or {}).get("type") == "Bot" or login.endswith("[bot]")
        return Actor("" if login == "ghost" else login, is_bot)

    @property
    def is_default_branch(self) -> bool:
        return self.repository is not None and self.ref == f"refs/heads/{self.repository.default_branch}"

    def said(self) -> Comment | None:
        return comment_from_json(self.comment) if self.comment is not None else None

    def thread(self) -> Thread:
        """Build the thread, with the comment or event that this delivery reports."""
        record = dict(self.issue or self.pull_request or {})
        if self.pull_request is not None:
            record["pull_request"] = {}
        if self.comment is not None and self.action != "deleted":
            record["comment_data"] = [self.comment]
        if self.action in _TIMELINE_ACTIONS:
            is_closing = self.action == "closed"
            when = (is_closing and record.get("closed_at")) or record.get("updated_at")
            name = record.get("state_reason") if is_closing else self.label or self.assignee
            record["event_data"] = [{"event": self.action, "actor": self.sender, "created_at": when, "label": name}]
        return thread_from_json(record, self.repository.full_name if self.repository else "")


def read_payload(body: bytes) -> Payload:
    try:
        return Payload.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        raise MalformedDelivery(f"{'.'.join(map(str, first['loc'])) or 'body'}: {first['msg']}") from None
    except FixtrailError as error:
        raise MalformedDelivery(str(error)) from None


def wanted_delivery(allows_owner: Callable[[str], bool], guid: str, event: str, body: bytes) -> Delivery | None:
    """Parse a delivery. Return None if it changes nothing here, or if its owner is not allowed."""
    if event not in KNOWN_EVENTS:
        return None
    payload = read_payload(body)
    delivery = _delivery_of(guid, event, body, payload)
    owner = payload.repository.owner if payload.repository else payload.account or ""
    # Data that we hold must go even when its owner is no longer allowed, or has just become another.
    is_leaving = event in (*INSTALLATION_EVENTS, "repository") and payload.action in _LEAVING
    return delivery if is_leaving or allows_owner(owner) else None


def _delivery_of(guid: str, event: str, body: bytes, payload: Payload) -> Delivery | None:
    """Validate a payload and wrap it as a `Delivery`. Return None if it changes nothing that fixtrail stores."""
    if not _matters(event, payload):
        return None
    if event in INSTALLATION_EVENTS:
        if payload.installation_id is None:
            raise MalformedDelivery("installation: missing")
        return Delivery(guid, event, body)
    if payload.repository is None:
        raise MalformedDelivery("repository: missing")
    if event not in THREAD_EVENTS:
        return Delivery(guid, event, body, payload.repository.id)
    number = _whole_number(payload.issue or payload.pull_request, "number", LARGEST_NUMBER)
    comment_id = _whole_number(payload.comment, "id", 2**63 - 1) if event == "issue_comment" else None
    try:
        payload.thread()
    except FixtrailError as error:
        raise MalformedDelivery(str(error)) from None
    return Delivery(guid, event, body, payload.repository.id, number, comment_id)


def _matters(event: str, payload: Payload) -> bool:
    match event:
        case "pull_request":
            return payload.action in _PULL_ACTIONS
        case "push":
            return payload.is_default_branch or payload.ref.startswith("refs/tags/")
        case "create" | "delete":
            return payload.ref_type == "tag"
    return event in KNOWN_EVENTS


def _whole_number(record: dict[str, Any] | None, key: str, largest: int) -> int:
    value = (record or {}).get(key)
    if not isinstance(value, int) or not 0 < value <= largest:
        raise MalformedDelivery(f"{key}: missing, or not a whole number")
    return value
