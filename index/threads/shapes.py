"""The fields that are read from GitHub's JSON, under their REST names and under those of `gh`."""

import re
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, AliasChoices, AliasPath, BaseModel, BeforeValidator, Field, ValidationError

from index.threads.dates import AmbiguousDate, read_time
from index.threads.model import LARGEST_NUMBER, Actor, Comment
from index.threads.text import storable
from signatures.errors import FixtrailError

_COMMENT_URL = re.compile(r"#issuecomment-(\d{1,18})$")
# As authors of comments, `gh` prints these without their "[bot]" suffix or any other sign that they are Apps.
_UNMARKED_BOTS = {"github-actions", "stale", "dependabot", "mergify", "codecov"}
_LONGEST_LOGIN = 255


class InvalidRecord(FixtrailError):
    """An object that is not an issue, a pull request or a comment."""


def _storable(text: object) -> object:
    return storable(text) if isinstance(text, str) else "" if text is None else text


def _known_state(state: str) -> str:
    state = state.strip().lower()
    if state not in ("", "open", "closed", "merged"):
        raise ValueError("should be open, closed or merged")
    return state


def _in_utc(moment: datetime) -> datetime:
    if not 1980 < moment.year < 9000:  # 20240724 is read as seconds since 1970
        raise ValueError("not a likely time")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _unset_as_none(value: object) -> object:
    return None if value in ("", "0001-01-01T00:00:00Z", "0001-01-01 00:00:00 +0000 UTC") else value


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
NameField = Annotated[str, BeforeValidator(_name)]
Number = Annotated[int, Field(gt=0, le=LARGEST_NUMBER), BeforeValidator(lambda v: None if isinstance(v, bool) else v)]
Moment = Annotated[datetime, BeforeValidator(read_time), AfterValidator(_in_utc)]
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


class CommentShape(_Authored):
    id: Annotated[int, Field(gt=-(2**63), lt=2**63)] | str | None = Field(None, union_mode="left_to_right")
    url: Text = _either("html_url", "url", default="")
    body: Text = ""
    created_at: Moment = _either("created_at", "createdAt")
    updated_at: OptionalMoment = _either("updated_at", "updatedAt", default=None)
    is_hidden: bool | None = _either("isMinimized", default=None)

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
        return Comment(identifier, author, self.body, self.created_at, self.updated_at, self.is_hidden)


class EventShape(_Authored):
    event: Text = ""
    created_at: OptionalMoment = None
    name: NameField = _either("label", "assignee", "state_reason", default="")
    commit_id: Text = ""
    source_number: Number | None = _either(AliasPath("source", "issue", "number"), default=None)
    source_url: Text = _either(AliasPath("source", "issue", "html_url"), default="")


class ThreadShape(_Authored):
    number: Number
    title: Text
    created_at: Moment = _either("created_at", "createdAt")
    body: Text = ""
    url: Text = _either("html_url", "url", default="")
    state: Annotated[Text, AfterValidator(_known_state)] = ""
    closed: bool | None = None
    state_reason: Text = _either("state_reason", "stateReason", default="")
    updated_at: OptionalMoment = _either("updated_at", "updatedAt", default=None)
    closed_at: OptionalMoment = _either("closed_at", "closedAt", default=None)
    labels: Annotated[list[NameField], BeforeValidator(_items)] = []
    assignees: Annotated[list[NameField], BeforeValidator(_items)] = []
    milestone: NameField = ""
    issue_type: NameField = _either("issueType", "type", default="")
    locked: bool | None = False
    pull_request: object = None
    merged_at: OptionalMoment = _either("merged_at", "mergedAt", AliasPath("pull_request", "merged_at"), default=None)
    merge_commit: Text = _either("merge_commit_sha", AliasPath("mergeCommit", "oid"), default="")
    comments: Annotated[list[CommentShape], BeforeValidator(_items)] = _either("comment_data", "comments", default=[])
    event_data: Annotated[list[EventShape], BeforeValidator(_items)] = []


def _keys_of(*models: type[BaseModel]) -> Iterator[str]:
    for name, field in (item for model in models for item in model.model_fields.items()):
        choices = field.validation_alias.choices if isinstance(field.validation_alias, AliasChoices) else [name]
        yield from (str(key) for each in choices for key in (each.path if isinstance(each, AliasPath) else [each]))


_SPELLINGS = {key.lower(): key for key in (*_keys_of(ThreadShape, CommentShape, EventShape, _Account), "name")}
_DEEPEST_KEY = 6


def in_usual_case(value: Any, depth: int = _DEEPEST_KEY) -> Any:
    """The same JSON, with the keys that are read spelled as GitHub spells them. PowerShell capitalises them."""
    if isinstance(value, list) and depth:
        return [in_usual_case(item, depth - 1) for item in value]
    if not isinstance(value, dict) or not depth:
        return value
    respelled = {key: usual for key in value if (usual := _SPELLINGS.get(key.lower()))}
    return value | {
        usual: in_usual_case(value[usual if usual in value else key], depth - 1) for key, usual in respelled.items()
    }


def as_object(record: object) -> dict[str, object]:
    if not isinstance(record, dict):
        raise InvalidRecord(f"expected a JSON object, found {type(record).__name__}")
    return record


def validate(model: type[Model], record: dict[str, object]) -> Model:
    try:
        return model.model_validate(record)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        if first["type"] == "missing":
            raise InvalidRecord(f'"{field}" is missing') from None
        if field.endswith(("_at", "At")):
            cause = first.get("ctx", {}).get("error")
            why = f": {cause}" if isinstance(cause, AmbiguousDate) else ""
            raise InvalidRecord(
                f'"{field}" is {first["input"]!r:.40}, not a time such as 2024-07-24T09:30:00Z{why}'
            ) from None
        why = first["msg"].lower().removeprefix("value error, ").partition(" or instance of")[0]
        raise InvalidRecord(f'"{field}": {why}') from None
