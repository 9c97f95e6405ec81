"""Turns GitHub's JSON into threads: REST and webhook objects, and the output of `gh ... --json`."""

import re
import zlib
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, AliasChoices, AliasPath, BaseModel, BeforeValidator, Field, ValidationError

from index.threads.model import Actor, Comment, Event, Thread
from signatures.errors import FixtrailError

LARGEST_NUMBER = 2**31 - 1
_THREAD_URL = re.compile(r"/([\w.-]+/[\w.-]+)/(?:issues|pulls?)/\d+")
_COMMENT_URL = re.compile(r"#issuecomment-(\d+)$")
# `gh` prints this one without its "[bot]" suffix or any other sign that it is an App.
_UNMARKED_BOTS = {"github-actions"}


class InvalidRecord(FixtrailError):
    """An object that is not an issue, a pull request or a comment."""


def _storable(text: object) -> object:
    """JSON may hold nulls, NUL characters and half of a surrogate pair; databases may not."""
    if not isinstance(text, str):
        return "" if text is None else text
    return text.replace("\0", "").encode(errors="replace").decode()


def _in_utc(moment: datetime) -> datetime:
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
Moment = Annotated[datetime, AfterValidator(_in_utc)]
OptionalMoment = Annotated[Moment | None, BeforeValidator(_unset_as_none)]


class _Account(BaseModel):
    login: Text = ""
    type: Text = ""
    is_bot: bool = False


class _Authored(BaseModel):
    user: Annotated[_Account | None, BeforeValidator(lambda v: {"login": v} if isinstance(v, str) else v)] = _either(
        "user", "author", "actor", default=None
    )
    association: Text = _either("author_association", "authorAssociation", default="")

    def actor(self) -> Actor:
        user = self.user or _Account()
        is_bot = user.is_bot or user.type == "Bot" or user.login.endswith("[bot]") or user.login in _UNMARKED_BOTS
        return Actor("" if user.login == "ghost" else user.login, is_bot, self.association or "NONE")


class _Comment(_Authored):
    id: Annotated[int, Field(lt=2**63)] | str | None = None
    url: Text = _either("html_url", "url", default="")
    body: Text = ""
    created_at: Moment = _either("created_at", "createdAt")
    updated_at: OptionalMoment = _either("updated_at", "updatedAt", default=None)

    def comment(self) -> Comment:
        author = self.actor()
        if isinstance(self.id, int):
            identifier = self.id
        elif in_url := _COMMENT_URL.search(self.url):
            identifier = int(in_url[1])
        else:
            identifier = -1 - zlib.crc32(f"{self.id or self.body} {author.login} {self.created_at}".encode())
        return Comment(identifier, author, self.body, self.created_at, self.updated_at)


class _Event(_Authored):
    event: Text = ""
    created_at: OptionalMoment = None
    name: Name = _either("label", "assignee", "state_reason", default="")
    commit_id: Text = ""
    source_number: int | None = _either(AliasPath("source", "issue", "number"), default=None)
    source_url: Text = _either(AliasPath("source", "issue", "html_url"), default="")


class _Thread(_Authored):
    number: Annotated[int, Field(gt=0, le=LARGEST_NUMBER)]
    title: Text
    created_at: Moment = _either("created_at", "createdAt")
    body: Text = ""
    url: Text = _either("html_url", "url", default="")
    state: Text = ""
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
    found = _validate(_Thread, record)
    is_pull = found.pull_request is not None or "/pull/" in found.url or "merged_at" in found.model_fields_set
    is_closed = found.state.lower() in ("closed", "merged") if found.state else found.closed_at is not None
    own_names = {repository.lower(), _repository_of(found.url) or repository.lower()}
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
        merged_at=found.merged_at,
        # Until it merges, GitHub puts a test merge in this field.
        merge_commit=found.merge_commit or None if found.merged_at else None,
        comments=tuple(comment.comment() for comment in found.comments),
        events=tuple(_event(event, event.created_at, own_names) for event in found.event_data if event.created_at),
    )
    return thread.merged_with(thread)  # sorts the activity and drops repeats


def comment_from_json(record: object) -> Comment:
    return _validate(_Comment, record).comment()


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


def _validate(model: type[Model], record: object) -> Model:
    if not isinstance(record, dict):
        raise InvalidRecord(f"expected a JSON object, found {type(record).__name__}")
    try:
        return model.model_validate(record)
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidRecord(f"{'.'.join(map(str, first['loc']))}: {first['msg'].lower()}") from None
