"""The operator's settings, read from `FIXTRAIL_*` environment variables."""

from pathlib import Path

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.home import data_folder

DEFAULT_MODEL = "ibm-granite/granite-embedding-107m-multilingual"


class OperatorSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FIXTRAIL_", env_ignore_empty=True)

    home: Path = Field(default_factory=data_folder)
    database_url: SecretStr | None = None
    model: str = DEFAULT_MODEL
