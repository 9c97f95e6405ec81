"""What a diagnosis is asked: a report, with what its author added later."""

from collections.abc import Collection
from dataclasses import dataclass, fields, replace

from index.threads.statements import read_statement
from signatures import Environment, Failure, Report, parse_report


@dataclass(frozen=True, slots=True)
class Question:
    title: str
    body: str
    number: int | None = None
    """The issue that the text is from: it is never matched to itself."""
    comment_id: int | None = None
    """Set to check another user's comment on that issue. The issue's own fix may then be the answer."""
    additions: tuple[str, ...] = ()
    """What the same person added later, oldest first: comments and attached logs. Later facts win."""
    author: str = ""

    @property
    def text(self) -> str:
        """All that this person wrote."""
        return "\n".join([self.title, self.body, *self.additions])


def read_question(question: Question, package: str | None, others: Collection[str] = ()) -> Report:
    report = parse_report(question.body, question.title, package, others)
    for text in question.additions:
        # The version that they moved to is not the one that the traceback came from.
        if not says_upgrade_failed(text):
            report = _updated(report, parse_report(text, package=package, others=others))
    return report


def says_upgrade_failed(text: str) -> bool:
    """ "I upgraded and still get the same error", with no new traceback to check."""
    if not {"upgraded", "still_failing"} <= read_statement(text, "", None).flags:
        return False
    failure = parse_report(text).failure
    return failure is None or not failure.frames


def has_tried_upgrading(question: Question) -> bool:
    """Whether their last word on the failure is that an upgrade did not help."""
    for text in reversed(question.additions):
        if says_upgrade_failed(text):
            return True
        if parse_report(text).failure:
            break
    return False


def _updated(report: Report, later: Report) -> Report:
    environment = _merged(report.environment, later.environment)
    if later.failure is None or not _supersedes(later.failure, report.failure):
        return replace(report, environment=environment)
    return replace(report, environment=environment, failure=later.failure, failures=later.failures)


def _supersedes(later: Failure, earlier: Failure | None) -> bool:
    """Whether a later failure replaces an earlier one.

    A later failure wins, unless it says less: a wrapper, or an error line quoted without its traceback.
    """
    if earlier is None or earlier.is_wrapper:
        return True
    return not later.is_wrapper and (bool(later.frames) or not earlier.frames)


def _merged(earlier: Environment, later: Environment) -> Environment:
    stated = {field.name: value for field in fields(later) if (value := getattr(later, field.name))}
    stated["packages"] = {**earlier.packages, **later.packages}
    stated["last_good"] = {**earlier.last_good, **later.last_good}
    return replace(earlier, **stated)
