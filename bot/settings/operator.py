"""The operator's settings, read from `FIXTRAIL_*` environment variables."""

from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bot.settings.app_files import stored_settings
from bot.settings.home import data_folder
from signatures.errors import FixtrailError

DEFAULT_MODEL = "ibm-granite/granite-embedding-107m-multilingual"
PUBLIC_API_URL = "https://api.github.com"
SHORTEST_PASSWORD = 12


class InvalidOperatorSettings(FixtrailError):
    """An environment variable that cannot be used."""


def _split_names(value: object) -> object:
    return tuple(value.lower().replace(",", " ").split()) if isinstance(value, str) else value


def _check_api_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or parts.username:
        raise ValueError("should look like https://HOST/api/v3")
    return url.rstrip("/")


def _check_index_url(url: str) -> str:
    if url != "none" and not url.lower().startswith(("http://", "https://")):
        raise ValueError("should be the http or https URL of a simple index, or none")
    return url


def _check_bare(names: tuple[str, ...]) -> tuple[str, ...]:
    if any("/" in name or ":" in name for name in names):
        raise ValueError("should be bare names separated by commas, with no scheme, port or slash")
    return tuple(name.lower() for name in names)


def _check_password(password: SecretStr) -> SecretStr:
    if len(password.get_secret_value().strip()) < SHORTEST_PASSWORD:
        raise ValueError(f"should have at least {SHORTEST_PASSWORD} characters")
    return password


Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_names), AfterValidator(_check_bare)]


class OperatorSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FIXTRAIL_", env_ignore_empty=True, coerce_numbers_to_str=True)

    home: Path = Field(default_factory=data_folder)
    database_url: SecretStr | None = None
    model: str = DEFAULT_MODEL
    package_index: Annotated[str, AfterValidator(_check_index_url)] | None = None
    """The simple index for dependencies' wheels, or `none`. Unset, only commands that are online anyway use PyPI."""

    app_id: str | None = None
    """The App's id, or its client id."""
    private_key_file: Path | None = None
    webhook_secret: SecretStr | None = None
    github_api_url: Annotated[str, AfterValidator(_check_api_url)] = PUBLIC_API_URL
    allowed_owners: Names = ()
    """The accounts that the App serves. Empty stands for the App's owner alone."""
    pages_owners: Names = ()
    """Accounts besides the App's owner whose private repositories the pages show."""
    allowed_hosts: Names = ()
    """Hosts besides GitHub that a repository's settings may point at. `*.example.org` covers subdomains."""

    default_mode: Literal["live", "shadow"] = "live"
    """For repositories whose settings name no mode."""
    writes_per_hour: int = Field(60, ge=1)
    """For each repository. What is over the cap waits."""
    workers: int = Field(2, ge=0, le=32)
    """Issues worked on at once. With 0, the server only receives."""
    retry_seconds: float = Field(10, gt=0)
    """The wait before a failed job's second try. It doubles with each further one."""
    write_gap_seconds: float = Field(1, ge=0)
    """Between two writes to GitHub, which asks for one second."""
    doubt_seconds: float = Field(30, gt=0)
    """How long a write that got no answer may still reach GitHub. Longer than a request's timeout."""
    heartbeat_seconds: float = Field(10, gt=0)
    catch_up_seconds: float = Field(900, gt=0)
    metrics_token: SecretStr | None = None
    """Without one, `/metrics` is off."""
    admin_password: Annotated[SecretStr, AfterValidator(_check_password)] | None = None
    """For the pages. Without one, the server makes one and keeps it in the data folder."""

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InvalidOperatorSettings("; ".join(_mistakes(error))) from None
        self.adopt_stored_app()

    def adopt_stored_app(self) -> None:
        """Take over the App that the set-up page registered, unless variables name another."""
        if self.app_id or self.private_key_file:
            return
        if stored := stored_settings(self.home, self.model_fields_set):
            with_app = OperatorSettings(**self.model_dump() | stored)
            for name in stored:
                setattr(self, name, getattr(with_app, name))

    def default_to_public_index(self) -> None:
        """For commands that use the network anyway: PyPI, unless the operator chose otherwise."""
        from pypi_simple import PYPI_SIMPLE_ENDPOINT

        self.package_index = self.package_index or PYPI_SIMPLE_ENDPOINT

    @property
    def index_url(self) -> str | None:
        return None if self.package_index == "none" else self.package_index

    @property
    def github_url(self) -> str:
        """Where people browse: the API's address without its `api.` or `/api/v3`."""
        parts = urlsplit(self.github_api_url)
        host = parts.netloc if parts.path else parts.netloc.removeprefix("api.")
        return f"{parts.scheme}://{host}"

    def allows_owner(self, owner: str, app_owner: str | None = None) -> bool:
        """With no list and no App's owner, as in a workflow, everybody is allowed."""
        allowed = self.allowed_owners or ((app_owner.lower(),) if app_owner else ())
        return not allowed or owner.lower() in allowed

    def allows_host(self, host: str) -> bool:
        host = host.lower()
        return any(host.endswith(name[1:]) if name.startswith("*.") else host == name for name in self.allowed_hosts)


def _mistakes(error: ValidationError) -> list[str]:
    """Describe each invalid variable, leaving out its value, which may be a secret."""
    return [
        f"FIXTRAIL_{str(mistake['loc'][0]).upper()}: {mistake['msg'].removeprefix('Value error, ')}"
        for mistake in error.errors()
    ]
