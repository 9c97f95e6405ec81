"""Groups reports by their failure, counting each person once."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from bot.markdown import redacted
from index.code.facts import Build
from index.code.versions import read_label
from index.search.generic import names_in
from index.store.activity import FailureReport
from signatures import Report


@dataclass(frozen=True, slots=True)
class FailureGroup:
    reports: tuple[FailureReport, ...]
    """Each person's first, oldest first."""

    @property
    def error(self) -> str:
        profile = self.reports[0].profile
        places = [f"in {place}" for place in _identity(self.reports[0])[1:]]
        return redacted(" ".join([profile["error"], *places]))

    @property
    def numbers(self) -> list[int]:
        return list(dict.fromkeys(report.number for report in self.reports))

    def since(self, moment: datetime) -> list[FailureReport]:
        return [report for report in self.reports if report.created_at >= moment]


def group_failures(reports: Iterable[FailureReport]) -> list[FailureGroup]:
    """Most reported first."""
    alike = defaultdict(list)
    for report in reports:
        alike[_identity(report)].append(report)
    groups = [one_each(same) for same in alike.values()]
    return sorted(groups, key=lambda group: (-len(group.reports), -group.reports[0].number))


def one_each(reports: Iterable[FailureReport]) -> FailureGroup:
    firsts: dict[object, FailureReport] = {}
    for report in sorted(reports, key=lambda report: (report.created_at, report.number)):
        firsts.setdefault(report.profile["author"] or report.number, report)
    return FailureGroup(tuple(firsts.values()))


def stated_version(report: Report, build: Build, package: str) -> str | None:
    """Also of the project's other builds, such as `engine-gpu`, and where no code is known to check it against."""
    packages = report.environment.packages
    own = [packages.get(package), *(packages.get(f"{package}-{kind}") for kind in ("gpu", "cpu", "nightly"))]
    label = read_label(build.stated or next((each.version for each in own if each and each.version), ""))
    return label.text if label else None


def _identity(report: FailureReport) -> tuple[str, ...]:
    """A message that names nothing, such as "list index out of range", is one failure only at one place."""
    profile = report.profile
    place = () if names_in(profile["error"]) else profile["stack"][-1:]
    return (profile["error_digest"], *place)
