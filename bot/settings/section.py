"""The base of every part of `.github/fixtrail.yml`."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """An unknown key is a mistake to report, not something to pass over."""

    model_config = ConfigDict(extra="forbid", frozen=True)
