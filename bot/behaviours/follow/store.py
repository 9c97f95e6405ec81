"""The latest diagnosis of each report, with its evidence: for following, the stale guard, the digest and pages."""

from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from bot.behaviours.follow.hashes import sources_hash
from bot.diagnosis.conclusion import Conclusion
from bot.diagnosis.horizon import Horizon
from bot.diagnosis.result import Diagnosis
from bot.render.evidence import in_english
from bot.store.tables.diagnoses import citations, diagnoses
from bot.verdicts import WAITING, WITHOUT_FIX, Verdict
from index.knowledge import Knowledge
from index.store.database import Database
from index.store.tables import threads
from signatures.facts import Language


@dataclass(frozen=True, slots=True)
class StoredDiagnosis:
    number: int
    comment_id: int
    """0 for the issue's own report; else the comment of somebody who has the failure too."""
    login: str
    verdict: Verdict
    basis: int | None
    fix_pull: int | None
    first_release: str | None
    withheld: str | None
    """Why no comment was planned, though there is a verdict."""
    comment: str | None
    evidence: dict[str, Any]
    """See `evidence_of`. Empty from when text that it may quote is deleted until the next diagnosis."""
    question_digest: str
    sources_digest: str
    created_at: datetime
    updated_at: datetime
    on_request: bool = False
    """It answers one `/fixtrail diagnose` alone, and `comment_id` is that command's comment."""
    cited: frozenset[int] = frozenset()
    """The issues and pull requests that it names."""

    @property
    def language(self) -> Language:
        return "zh" if self.evidence.get("language") == "zh" else "en"

    @property
    def keys(self) -> list[str]:
        """What `/fixtrail wrong` records to reject it. Once the evidence is erased, only the citations are left."""
        return self.evidence.get("keys") or [f"#{number}" for number in sorted(self.cited)]

    @property
    def horizon(self) -> Horizon | None:
        """None while the evidence is erased."""
        return Horizon(**self.evidence["horizon"]) if "horizon" in self.evidence else None

    @property
    def conclusion(self) -> Conclusion | None:
        """None while the evidence is erased, or where it was rebuilt from a comment's stamp."""
        return Conclusion.model_validate(self.evidence["conclusion"]) if "conclusion" in self.evidence else None

    def is_overtaken(self, knowledge: Knowledge) -> bool:
        """Whether something that it rests on has changed."""
        package = self.evidence.get("fix_package")
        return self.sources_digest != sources_hash(knowledge, self.number, self.verdict, self.cited, package)


_COLUMNS = [diagnoses.c[field.name] for field in fields(StoredDiagnosis) if field.name != "cited"]
_BATCH = 50


def evidence_of(diagnosis: Diagnosis) -> dict[str, Any]:
    """What `fixtrail diagnose --json` prints, with the failure, the build, and the checks on the fix."""
    failure = diagnosis.report.failure
    containment = diagnosis.fix and diagnosis.fix.containment
    return {name: value for name, value in diagnosis.to_json().items() if name != "comment"} | {
        "language": diagnosis.report.language,
        "package": diagnosis.package,
        "failure": failure and {"type": failure.type, **asdict(failure.fingerprint)},
        "build": asdict(diagnosis.build) | {"evidence": in_english(diagnosis.build.evidence)},
        "containment": containment and asdict(containment) | {"evidence": in_english(containment.evidence)},
        "signals": dict(diagnosis.basis.signals) if diagnosis.basis else {},
        "open_pulls": list(diagnosis.open_pulls),
        "keys": sorted(diagnosis.keys),
        "horizon": asdict(diagnosis.horizon),
        "conclusion": Conclusion.of(diagnosis).model_dump(mode="json"),
        "fix_package": diagnosis.fix and diagnosis.fix.package,
    }


def verdict_counts(database: Database) -> dict[str, int]:
    """Over all repositories."""
    with database.read() as connection:
        rows = connection.execute(sa.select(diagnoses.c.verdict, sa.func.count()).group_by(diagnoses.c.verdict))
        return {row[0]: row[1] for row in rows}


class DiagnosisStore:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database = database
        self._repository_id = repository_id

    def save(self, stored: StoredDiagnosis) -> None:
        values = {column.name: getattr(stored, column.name) for column in _COLUMNS}
        key = {"repository_id": self._repository_id, "number": stored.number, "comment_id": stored.comment_id}
        with self._database.write() as connection:
            self._delete(connection, stored.number, stored.comment_id)
            connection.execute(diagnoses.insert(), key | values)
            if stored.cited:
                connection.execute(citations.insert(), [key | {"cited": cited} for cited in stored.cited])

    def get(self, number: int, comment_id: int = 0) -> StoredDiagnosis | None:
        return next(iter(self._select(diagnoses.c.number == number, diagnoses.c.comment_id == comment_id)), None)

    def about(self, number: int) -> list[StoredDiagnosis]:
        return self._select(diagnoses.c.number == number)

    def about_each(self, numbers: Collection[int]) -> list[StoredDiagnosis]:
        return self._select(diagnoses.c.number.in_(numbers))

    def between(self, start: datetime, end: datetime) -> list[StoredDiagnosis]:
        """Those first made in that time, as they stand today."""
        return self._select(diagnoses.c.created_at >= start, diagnoses.c.created_at < end)

    def waiting(self) -> list[StoredDiagnosis]:
        """Those that wait for a fix, or for its release."""
        return self._select(diagnoses.c.verdict.in_(WAITING))

    def worth_revisiting(self, recent: datetime) -> Iterator[StoredDiagnosis]:
        is_recent = sa.and_(diagnoses.c.verdict != "none", diagnoses.c.updated_at >= recent)
        return self._each(sa.or_(diagnoses.c.verdict.in_(WAITING), is_recent))

    def unanswered(self, opened_since: datetime) -> Iterator[StoredDiagnosis]:
        """Those of open issues' own reports for which no fix is known."""
        is_recent = (threads.c.repository_id == self._repository_id, threads.c.created_at >= opened_since)
        recent = sa.select(threads.c.number).where(*is_recent, threads.c.state == "open", ~threads.c.locked)
        is_own = diagnoses.c.comment_id == 0
        return self._each(is_own, diagnoses.c.verdict.in_(WITHOUT_FIX), diagnoses.c.number.in_(recent))

    def move_horizon(self, stored: StoredDiagnosis, horizon: Horizon) -> None:
        """Note that it was looked at again with no news. A row that was replaced meanwhile is left alone."""
        key = {"repository_id": self._repository_id, "number": stored.number, "comment_id": stored.comment_id}
        update = diagnoses.update().filter_by(**key, updated_at=stored.updated_at, sources_digest=stored.sources_digest)
        with self._database.write() as connection:
            connection.execute(update.values(evidence=stored.evidence | {"horizon": asdict(horizon)}))

    def citing(self, numbers: Collection[int]) -> list[int]:
        """The issues with a diagnosis that names one of these threads."""
        own = citations.c.repository_id == self._repository_id
        query = sa.select(citations.c.number).where(own, citations.c.cited.in_(numbers)).distinct()
        with self._database.read() as connection:
            return list(connection.scalars(query))

    def erase_text(self, numbers: Collection[int]) -> None:
        """Drop whatever these issues' diagnoses may quote, and leave them due to be made again."""
        update = diagnoses.update().where(diagnoses.c.repository_id == self._repository_id)
        erased = update.where(diagnoses.c.number.in_(numbers)).values(evidence={}, comment=None, sources_digest="")
        with self._database.write() as connection:
            connection.execute(erased)

    def delete(self, number: int, comment_id: int | None = None) -> None:
        with self._database.write() as connection:
            self._delete(connection, number, comment_id)

    def _delete(self, connection: sa.Connection, number: int, comment_id: int | None) -> None:
        for table in (diagnoses, citations):
            delete = table.delete().where(table.c.repository_id == self._repository_id, table.c.number == number)
            connection.execute(delete if comment_id is None else delete.where(table.c.comment_id == comment_id))

    def _each(self, *conditions: sa.ColumnElement[bool]) -> Iterator[StoredDiagnosis]:
        """Read a batch of issues at a time, so that memory does not grow with the tracker."""
        query = sa.select(diagnoses.c.number).where(diagnoses.c.repository_id == self._repository_id, *conditions)
        with self._database.read() as connection:
            numbers = sorted(set(connection.scalars(query)))
        for start in range(0, len(numbers), _BATCH):
            yield from self._select(diagnoses.c.number.in_(numbers[start : start + _BATCH]), *conditions)

    def _select(self, *conditions: sa.ColumnElement[bool]) -> list[StoredDiagnosis]:
        same_report = sa.and_(*(citations.c[column.name] == column for column in diagnoses.primary_key))
        query = sa.select(*_COLUMNS, citations.c.cited).select_from(diagnoses.outerjoin(citations, same_report))
        query = query.where(diagnoses.c.repository_id == self._repository_id, *conditions)
        found: dict[tuple[int, int], StoredDiagnosis] = {}
        with self._database.read() as connection:
            for *values, cited in connection.execute(query.order_by(diagnoses.c.number, diagnoses.c.comment_id)):
                stored = StoredDiagnosis(*values)
                stored = found.setdefault((stored.number, stored.comment_id), stored)
                if cited is not None:
                    found[stored.number, stored.comment_id] = replace(stored, cited=stored.cited | {cited})
        return list(found.values())
