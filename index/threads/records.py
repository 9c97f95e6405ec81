"""Turns GitHub's JSON into threads: REST and webhook objects, and the output of `gh ... --json`."""

import re
import zlib
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, AliasChoices, AliasPath, BaseModel, BeforeValidator, Field, ValidationError

from index.store.columns import LARGEST_NUMBER as LARGEST_NUMBER
from index.store.text import storable
from index.threads.model import Actor, Comment, Event, Thread
from signatures.errors import FixtrailError

_THREAD_URL = re.compile(r"/([\w.-]+/[\w.-]+)/(?:issues|pulls?)/\d+")
_PULL_URL = re.compile(r"/pulls?/\d+/?$")
_COMMENT_URL = re.compile(r"#issuecomment-(\d{1,18})$")
# As authors of comments, `gh` prints these without their "[bot]" suffix or any other sign that they are Apps.
_UNMARKED_BOTS = {"github-actions", "stale", "dependabot", "mergify", "codecov"}
_ONLY_IN_PULLS = {"merged_at", "mergedAt", "mergeCommit", "mergedBy", "isDraft", "headRefName", "baseRefName", "head"}
_LONGEST_LOGIN = 255
# For each field of a thread, the fields of a record that can state it.
_STATED_BY = {
    **{name: {name} for name in ("body", "updated_at", "state_reason", "labels", "assignees", "milestone", "locked")},
    "author": {"user"},
    "state": {"state", "closed", "closed_at"},
    "closed_at": {"closed_at"},
    "kind": {"url"},
}


class InvalidRecord(FixtrailError):
    """An object that is not an issue, a pull request or a comment."""


@dataclass(frozen=True, slots=True)
class ExportedThread:
    """An export holds only the fields that were asked for."""

    thread: Thread
    unstated: frozenset[str] = frozenset()
    repository: str | None = None
    """The OWNER/NAME in its URL, in lower case."""
    lacks_comments: bool = False

    def completed_by(self, known: Thread) -> Thread:
        """With what is known in place of what the export left out."""
        thread = replace(self.thread, **{name: getattr(known, name) for name in self.unstated})
        if thread.author.association == "NONE" and thread.author.login == known.author.login:
            thread = replace(thread, author=known.author)
        return replace(thread, closed_at=None) if thread.state == "open" else thread


def _storable(text: object) -> object:
    return storable(text) if isinstance(text, str) else "" if text is None else text


def _in_utc(moment: datetime) -> datetime:
    if not 1980 < moment.year < 9000:  # 20240724 is read as seconds since 1970
        raise ValueError("not a likely time")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _unset_as_none(value: object) -> object:
    return None if value in ("", "0001-01-01T00:00:00Z") else value


def _items(value: object) -> object:
    """REST gives `comments` as a count, where `gh` gives the comments."""
    return [] if value is None or isinstance(value, int) else value


def _name(value: object) -> object:
    if isinstance(value, dict):
        value = value.get("login") or value.get("name") or value.get("title")
    return _storable(value)


def _either(*names: str | AliasPath, default: object = ...) -> Any:
    return Field(default, validation_alias=AliasChoices(*names))


Model = TypeVar("Model", bound=BaseModel)
Text = Annotated[str, BeforeValidator(_storable)]
Name = Annotated[str, BeforeValidator(_name)]
Number = Annotated[int, Field(gt=0, le=LARGEST_NUMBER), BeforeValidator(lambda v: None if isinstance(v, bool) else v)]
Moment = Annotated[datetime, AfterValidator(_in_utc)]
OptionalMoment = Annotated[Moment | None, BeforeValidator(_unset_as_none)]


class _Account(BaseModel):
    login: Annotated[Text, Field(max_length=_LONGEST_LOGIN)] = ""
    type: Text = ""
    is_bot: bool = False


class _Authored(BaseModel):
    user: Annotated[_Account | None, BeforeValidator(lambda v: {"login": v} if isinstance(v, str) else v)] = _either(
        "user", "author", "actor", default=None
    )
    association: Text = _either("author_association", "authorAssociation", default="")

    def actor(self) -> Actor:
        user = self.user or _Account()
        login = "" if user.login in ("ghost", "app/") else user.login
        if login.startswith("app/") or login in _UNMARKED_BOTS:
            login = f"{login.removeprefix('app/')}[bot]"
        is_bot = bool(login) and (user.is_bot or user.type == "Bot" or login.endswith("[bot]"))
        return Actor(login, is_bot, self.association.upper() or "NONE")


class _Comment(_Authored):
    id: Annotated[int, Field(gt=-(2**63), lt=2**63)] | str | None = None
    url: Text = _either("html_url", "url", default="")
    body: Text = ""
    created_at: Moment = _either("created_at", "createdAt")
    updated_at: OptionalMoment = _either("updated_at", "updatedAt", default=None)

    def comment(self) -> Comment:
        author = self.actor()
        if isinstance(self.id, int) and self.id:
            identifier = self.id
        elif in_url := _COMMENT_URL.search(self.url):
            identifier = int(in_url[1])
        else:
            identifier = -1 - zlib.crc32(
                f"{self.id or self.body} {author.login} {self.created_at}".encode(errors="replace")
            )
        return Comment(identifier, author, self.body, self.created_at, self.updated_at)


class _Event(_Authored):
    event: Text = ""
    created_at: OptionalMoment = None
    name: Name = _either("label", "assignee", "state_reason", default="")
    commit_id: Text = ""
    source_number: Number | None = _either(AliasPath("source", "issue", "number"), default=None)
    source_url: Text = _either(AliasPath("source", "issue", "html_url"), default="")


class _Thread(_Authored):
    number: Number
    title: Text
    created_at: Moment = _either("created_at", "createdAt")
    body: Text = ""
    url: Text = _either("html_url", "url", default="")
    state: Text = ""
    closed: bool | None = None
    state_reason: Text = _either("state_reason", "stateReason", default="")
    updated_at: OptionalMoment = _either("updated_at", "updatedAt", default=None)
    closed_at: OptionalMoment = _either("closed_at", "closedAt", default=None)
    labels: Annotated[list[Name], BeforeValidator(_items)] = []
    assignees: Annotated[list[Name], BeforeValidator(_items)] = []
    milestone: Name = ""
    locked: bool | None = False
    pull_request: object = None
    merged_at: OptionalMoment = _either("merged_at", "mergedAt", AliasPath("pull_request", "merged_at"), default=None)
    merge_commit: Text = _either("merge_commit_sha", AliasPath("mergeCommit", "oid"), default="")
    comments: Annotated[list[_Comment], BeforeValidator(_items)] = _either("comment_data", "comments", default=[])
    event_data: Annotated[list[_Event], BeforeValidator(_items)] = []


def thread_from_json(record: object, repository: str) -> Thread:
    """`repository` is the OWNER/NAME that the thread belongs to: references from elsewhere are kept apart."""
    return exported_thread(record, repository).thread


def exported_thread(record: object, repository: str) -> ExportedThread:
    record = _as_object(record)
    found = _validate(_Thread, record)
    state = found.state.strip().lower()
    is_pull = (
        found.pull_request is not None
        or state == "merged"
        or bool(_PULL_URL.search(found.url))
        or not _ONLY_IN_PULLS.isdisjoint(record)
    )
    is_closed = state in ("closed", "merged") if state else bool(found.closed or found.closed_at or found.merged_at)
    origin = _repository_of(found.url)
    own_names = {repository.lower(), origin or repository.lower()}
    # `gh` says MERGED whether or not `mergedAt` was asked for.
    merged_at = found.merged_at or (found.closed_at if state == "merged" else None)
    thread = Thread(
        number=found.number,
        kind="pull" if is_pull else "issue",
        title=found.title,
        body=found.body,
        author=found.actor(),
        created_at=found.created_at,
        updated_at=found.updated_at,
        state="closed" if is_closed else "open",
        state_reason=found.state_reason.lower() or None,
        closed_at=found.closed_at if is_closed else None,
        labels=tuple(found.labels),
        assignees=tuple(found.assignees),
        milestone=found.milestone or None,
        locked=bool(found.locked),
        merged_at=merged_at,
        # Until it merges, GitHub puts a test merge in this field.
        merge_commit=found.merge_commit or None if merged_at else None,
        comments=tuple(comment.comment() for comment in found.comments),
        events=tuple(_event(event, event.created_at, own_names) for event in found.event_data if event.created_at),
    )
    unstated = {name for name, sources in _STATED_BY.items() if sources.isdisjoint(found.model_fields_set)}
    return ExportedThread(
        thread.merged_with(thread),  # sorts the activity and drops repeats
        frozenset(unstated - {name for name, is_plain in (("kind", is_pull), ("state", is_closed)) if is_plain}),
        origin,
        lacks_comments=not is_pull and not found.comments and bool(record.get("comments")),
    )


def comment_from_json(record: object) -> Comment:
    return _validate(_Comment, _as_object(record)).comment()


def _event(found: _Event, created_at: datetime, own_names: set[str]) -> Event:
    source = _repository_of(found.source_url)
    is_foreign = source is not None and source not in own_names
    return Event(
        kind=found.event,
        actor=found.actor(),
        created_at=created_at,
        name=found.name or None,
        commit=found.commit_id or None,
        number=None if is_foreign else found.source_number,
        url=found.source_url if is_foreign else None,
    )


def _repository_of(url: str) -> str | None:
    found = _THREAD_URL.search(url)
    return found[1].lower() if found else None


def _as_object(record: object) -> dict[str, object]:
    if not isinstance(record, dict):
        raise InvalidRecord(f"expected a JSON object, found {type(record).__name__}")
    return record


def _validate(model: type[Model], record: dict[str, object]) -> Model:
    try:
        return model.model_validate(record)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        if first["type"] == "missing":
            raise InvalidRecord(f'"{field}" is missing') from None
        if field.endswith(("_at", "At")):
            raise InvalidRecord(
                f'"{field}" is {first["input"]!r:.40}, not a time such as 2024-07-24T09:30:00Z'
            ) from None
        raise InvalidRecord(f'"{field}": {first["msg"].lower().partition(" or instance of")[0]}') from None
