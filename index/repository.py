"""A repository's name, where its code is, and the addresses of its pages."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote

UNKNOWN_NAME = "local/checkout"
"""Stands for a checkout that has no remote on GitHub."""


@dataclass(frozen=True, slots=True)
class Repository:
    id: int
    """Our own key: GitHub's id is known only once the App is installed."""
    name: str
    git: str | None = None
    """A folder, or a URL that is mirrored in the data folder."""
    wheels: str | None = None
    package: str | None = None
    github_id: int | None = None
    installation_id: int | None = None
    dependencies: dict[str, str] = field(default_factory=dict, hash=False)
    """The folder or URL of each dependency's git repository or wheels."""
    packages: dict[str, dict[str, str]] = field(default_factory=dict, hash=False)
    """The fields of a `PackagePlace`, for each package that the settings place."""
    is_public: bool = False
    """True once github.com has shown it as public."""

    @property
    def clone_url(self) -> str | None:
        return None if self.name == UNKNOWN_NAME else f"{self.url}.git"

    @property
    def url(self) -> str:
        """Its page. An Enterprise Server's host is known from the address that it is cloned from."""
        clone = re.fullmatch(rf"(https://[\w.:-]+)/{re.escape(self.name)}(?:\.git)?/?", self.git or "", re.IGNORECASE)
        return f"{clone[1] if clone else 'https://github.com'}/{self.name}"

    def permalink(self, commit: str, path: str, first: int | None = None, last: int | None = None) -> str:
        """Lines of a file. Markdown is shown as source, since only that has lines."""
        lines = f"#L{first}{f'-L{last}' if last and last != first else ''}" if first else ""
        as_source = "?plain=1" if lines and path.endswith((".md", ".mdx", ".rst")) else ""
        return f"{self.url}/blob/{commit}/{quote(path)}{as_source}{lines}"

    def link(self, number: int, comment_id: int | None = None) -> str:
        anchor = f"#issuecomment-{comment_id}" if comment_id and comment_id > 0 else ""
        return f"{self.url}/issues/{number}{anchor}"
