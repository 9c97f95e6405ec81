"""One package as a reporter has it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from index.code.codebase import Codebase
from index.code.facts import Build
from index.code.trees import Trees
from index.crash.site import CrashSite, find_failing_site, find_python_site
from index.git.commits import Commit
from index.requirements.machine import machine_of
from index.wheels.archive import WheelError
from signatures import Report
from signatures.facts import Failure


@dataclass(frozen=True, slots=True)
class Installed:
    codebase: Codebase
    build: Build
    trees: Trees

    @classmethod
    def identify(cls, codebase: Codebase, report: Report, moment: datetime | None) -> Self:
        """Raises `WheelError` where a dependency's index is down."""
        if not codebase.is_dependency or codebase.history:
            return cls(codebase, codebase.identify(report, moment), codebase.trees(moment))
        if codebase.problem:
            codebase.refresh()
        if codebase.is_unreachable:
            raise WheelError(codebase.problem)
        # Dating a traceback would read dozens of wheels.
        stated = report.environment.packages.get(codebase.package or "")
        version = stated.version if stated and machine_of(report).is_consistent else None
        return cls(codebase, codebase.build_of(version, moment) if version else Build(), codebase.trees(moment))

    @property
    def package(self) -> str:
        return self.codebase.package or ""

    def python_site(self, failure: Failure) -> CrashSite | None:
        return find_python_site(failure, self.build, self.trees)

    def failed_at(self, failure: Failure, python_site: CrashSite | None) -> CrashSite | None:
        return find_failing_site(failure, self.build, self.trees, python_site)

    def lacked(self) -> list[Commit]:
        """The default branch's commits that came after the build, oldest first."""
        return self.codebase.changes_lacking(self.build, self.trees.moment)
