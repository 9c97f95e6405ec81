"""A warm diagnosis, and adding one issue, in a filled index."""

import statistics
from collections import Counter
from typing import TYPE_CHECKING

from benchmarks.scale.filling import REPORTS_PER_BUG
from benchmarks.scale.project import PACKAGE, Project, Sample, thread_of
from benchmarks.scale.rows import timed
from bot.checks.question import Question
from bot.diagnosis.diagnose import diagnose
from bot.settings.repository import RepositorySettings
from index.knowledge import Knowledge
from index.search.match import Query
from signatures import parse_report

if TYPE_CHECKING:
    from benchmarks.scale.reference import PlainSearch

WARM_UPS, DIAGNOSES, ADDITIONS = 20, 100, 30


def new_reports(project: Project, size: int, count: int) -> list[Sample]:
    """Reports that the index does not hold. Each has a traceback, so that git is always asked."""
    samples = (project.sample(10_000_000 + seed, size // REPORTS_PER_BUG) for seed in range(3 * count))
    return [sample for sample in samples if sample.traceback][:count]


def verdict_on(knowledge: Knowledge, sample: Sample) -> str:
    return diagnose(knowledge, Question(sample.title, sample.body), RepositorySettings()).verdict


def diagnosis_seconds(knowledge: Knowledge, project: Project, plain: "PlainSearch", size: int) -> tuple[float, float]:
    """The medians of a warm diagnosis and of the plain search."""
    verdicts: Counter[str] = Counter()
    own, reference = [], []
    for sample in new_reports(project, size, WARM_UPS + DIAGNOSES):
        own.append(timed(lambda given: verdicts.update([verdict_on(knowledge, given)]), sample))
        reference.append(timed(plain.find, f"{sample.title}\n{sample.body}"))
    if not verdicts["upgrade"]:
        raise RuntimeError(f"no diagnosis got as far as checking a fix: {verdicts}")
    return statistics.median(own[WARM_UPS:]), statistics.median(reference[WARM_UPS:])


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
    added = dict(enumerate(samples, size + 1))
    seconds = [timed(add_and_find, sample, number) for number, sample in added.items()]
    for number in added:
        knowledge.threads.delete(number)
    return statistics.median(seconds)
