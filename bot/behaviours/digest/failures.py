"""Groups reports by their failure, counting each person once."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from bot.render.markdown import redacted
from index.search.generic import names_in
from index.store.activity import FailureReport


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


def _identity(report: FailureReport) -> tuple[str, ...]:
    """A message that names nothing, such as "list index out of range", is one failure only at one place."""
    profile = report.profile
    place = () if names_in(profile["error"]) else profile["stack"][-1:]
    return (profile["error_digest"], *place)
