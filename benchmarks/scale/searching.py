"""A warm diagnosis, and adding one issue, in a filled index."""

import statistics
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from benchmarks.scale.filling import REPORTS_PER_BUG
from benchmarks.scale.project import PACKAGE, Project, Sample, thread_of
from benchmarks.scale.rows import Row, duration, timed, within
from bot.checks.question import Question
from bot.diagnosis.diagnose import diagnose
from bot.settings.repository import RepositorySettings
from index.knowledge import Knowledge
from index.search.match import Query
from signatures import parse_report

if TYPE_CHECKING:
    from benchmarks.scale.reference import PlainSearch

WARM_UPS, DIAGNOSES, ADDITIONS = 20, 100, 30
SLOWEST_DIAGNOSIS = 0.3


def new_reports(project: Project, size: int, count: int) -> list[Sample]:
    """Reports that the index does not hold. Each has a traceback, so that git is always asked."""
    samples = (project.sample(10_000_000 + seed, size // REPORTS_PER_BUG) for seed in range(3 * count))
    return [sample for sample in samples if sample.traceback][:count]


def verdict_on(knowledge: Knowledge, sample: Sample) -> str:
    return diagnose(knowledge, Question(sample.title, sample.body), RepositorySettings()).verdict


def diagnosis_rows(knowledge: Knowledge, project: Project, plain: "PlainSearch", size: int) -> Iterator[Row]:
    verdicts: Counter[str] = Counter()
    own, reference = [], []
    for sample in new_reports(project, size, WARM_UPS + DIAGNOSES):
        own.append(timed(lambda given: verdicts.update([verdict_on(knowledge, given)]), sample))
        reference.append(timed(plain.find, f"{sample.title}\n{sample.body}"))
    if not verdicts["upgrade"]:
        raise RuntimeError(f"no diagnosis got as far as checking a fix: {verdicts}")
    own, reference = own[WARM_UPS:], reference[WARM_UPS:]
    yield within(f"Warm diagnosis at {size:,}, median", statistics.median(own), statistics.median(reference), 1)
    slow = statistics.quantiles(own, n=20)[-1]
    bar = f"under {duration(SLOWEST_DIAGNOSIS)}"
    yield Row(f"Warm diagnosis at {size:,}, p95", duration(slow), "", duration(slow), bar, slow < SLOWEST_DIAGNOSIS)


def seconds_to_add(knowledge: Knowledge, project: Project, size: int) -> float:
    """The median time to store, index and embed one issue, and then find it."""

    def add_and_find(sample: Sample, number: int) -> None:
        knowledge.threads.save([thread_of(sample, number, size)])
        knowledge.update_index(only=[number])
        found = knowledge.search.find(Query(parse_report(sample.body, sample.title, PACKAGE)))
        if found.issues[0].number != number:
            raise RuntimeError(f"the added issue {number} was not found")

    knowledge.search.warm_up()
    samples = [project.sample(20_000_000 + seed, size // REPORTS_PER_BUG) for seed in range(ADDITIONS)]
    return statistics.median(timed(add_and_find, sample, number) for number, sample in enumerate(samples, size + 1))
