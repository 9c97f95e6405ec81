"""The `bisect` section of a repository's settings: the builds between releases that need no compiling."""

from datetime import date

from pydantic import Field

from bot.settings.section import Section


class BisectSettings(Section):
    commit_build: str | None = Field(default=None, max_length=500)
    """The command that gets any commit's wheel or image. `{commit}` and `{short}` are filled in."""
    nightly_build: str | None = Field(default=None, max_length=500)
    """The same for a nightly, with `{date}` too."""
    nightly_hour: int = Field(default=0, ge=0, le=23)
    """In UTC. A nightly is made from the default branch as it is then."""
    since: date | None = None
    """There are no such builds from before this day."""
