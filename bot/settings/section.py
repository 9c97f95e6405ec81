"""The base of every part of `.github/fixtrail.yml`."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """An immutable group of settings. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)
