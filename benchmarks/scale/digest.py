"""One week's digest, from the diagnoses that a running bot has stored."""

from collections.abc import Iterator
from datetime import UTC, datetime

from benchmarks.scale.project import SPAN, START
from benchmarks.scale.rows import Row, timed, within
from bot.behaviours.digest.build import build_digest
from bot.behaviours.digest.survey import Survey
from bot.behaviours.digest.week import week_to_show
from bot.behaviours.follow.hashes import question_hash, sources_hash
from bot.behaviours.follow.store import DiagnosisStore, StoredDiagnosis, evidence_of
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.reports import question_about
from bot.settings.repository import RepositorySettings
from index.knowledge import Knowledge
from index.threads.model import Thread

MOST_DIAGNOSES = 100
_DAY = (START + SPAN * 0.985).date()


def digest_rows(knowledge: Knowledge, size: int, warm_diagnosis: float) -> Iterator[Row]:
    store = DiagnosisStore(knowledge.database, knowledge.repository.id)
    moment = survey_of(knowledge).moment
    # Stored diagnoses bring further reports into the digest.
    while missing := [thread for thread, _ in survey_of(knowledge).reports if store.get(thread.number) is None]:
        for thread in missing:
            store.save(_stored(knowledge, thread, moment))
    seconds = timed(build_digest, survey_of(knowledge))
    yield within(f"Digest at {size:,}, against a warm diagnosis", seconds, warm_diagnosis, MOST_DIAGNOSES)


def survey_of(knowledge: Knowledge) -> Survey:
    settings, now = RepositorySettings(), datetime.now(UTC)
    return Survey(knowledge, settings, week_to_show(_DAY, settings.digest, now), now)


def _stored(knowledge: Knowledge, thread: Thread, moment: datetime) -> StoredDiagnosis:
    question = question_about(knowledge, thread)
    diagnosis = diagnose(knowledge, question, RepositorySettings(), moment)
    cited = frozenset(diagnosis.cited if diagnosis.comment else ())
    return StoredDiagnosis(
        number=thread.number,
        comment_id=0,
        login=thread.author.login,
        verdict=diagnosis.verdict,
        basis=None,
        fix_pull=None,
        first_release=None,
        withheld=None,
        comment=diagnosis.comment,
        evidence=evidence_of(diagnosis),
        question_digest=question_hash(question),
        sources_digest=sources_hash(knowledge, thread.number, diagnosis.verdict, cited),
        created_at=thread.created_at,
        updated_at=moment,
        cited=cited,
    )
