"""How far a diagnosis could see, and so which later changes are news to it."""

from dataclasses import dataclass, field
from typing import Self

from bot.checks.finding import FoundFix
from bot.checks.inquiry import Inquiry
from index.code.versions import release_order
from index.code_knowledge import CodeKnowledge
from index.git.commits import Commit
from index.names.model_requests import is_request
from index.names.reading import names_in

_PACKAGING = ("requirements", "setup.", "pyproject.toml", "Dockerfile")


@dataclass(frozen=True, slots=True)
class Horizon:
    """It is stored as JSON, under these names."""

    tip: str | None = None
    """The default branch's newest commit."""
    releases: dict[str, str] = field(default_factory=dict)
    """The newest release of each package that was looked at."""
    paths: list[str] | None = None
    """The files of the traceback. None where a change to any file could answer the report."""
    is_partial: bool = False
    """A package index was down."""

    @classmethod
    def of(cls, inquiry: Inquiry, *, is_partial: bool) -> Self:
        report, codebase = inquiry.report, inquiry.knowledge.codebase
        tip = inquiry.main.trees.default_branch()
        releases = {each.package: each.trees.releases[-1].version for each in inquiry.seen if each.trees.releases}
        frames = report.failure.frames if report.failure else ()
        paths = sorted(set(filter(None, map(inquiry.crashed.codebase.repository_path, frames))))
        is_open = names_in(report) or is_request(report) or (report.failure and not paths) or codebase.history is None
        return cls(tip.commit if tip else None, releases, None if is_open else paths, is_partial)

    def may_have_news(self, knowledge: CodeKnowledge) -> bool:
        """Whether anything has come since that could answer the report. It diagnoses nothing."""
        history = knowledge.codebase.history
        if history and self.tip and self.tip not in history:
            return True  # The branch was rewritten, so what came since cannot be told.
        if self.paths is None:
            return self.is_partial or bool(self._commits_since(knowledge)) or self._has_new_release(knowledge)
        changed = {path for commit in self._commits_since(knowledge) for path in commit.changes} if self.paths else ()
        return self.is_partial or any(path in self.paths or any(map(path.__contains__, _PACKAGING)) for path in changed)

    def is_beyond(self, fix: FoundFix | None, package: str | None, knowledge: CodeKnowledge) -> bool:
        """Whether a finding rests on something that could not be seen then. A better fixtrail alone is no news."""
        if self.is_partial and package not in self.releases:
            return True
        if fix is None:
            return False
        last = self.releases.get(fix.package or knowledge.package)
        is_new_release = bool(fix.first_release and last and release_order(fix.first_release) > release_order(last))
        if fix.commit:
            return any(commit.sha == fix.commit for commit in self._commits_since(knowledge))
        return is_new_release

    def _commits_since(self, knowledge: CodeKnowledge) -> list[Commit]:
        history = knowledge.codebase.history
        return history.trunk[history.reach(self.tip) + 1 :] if history and self.tip and self.tip in history else []

    def _has_new_release(self, knowledge: CodeKnowledge) -> bool:
        codebases = ((knowledge.packages.named(package), last) for package, last in self.releases.items())
        return any(each.version != last for code, last in codebases for each in code.releases()[-1:])
