"""Diagnoses a crash against the packages that are installed on this machine, with no checkout."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from packaging.utils import canonicalize_name

from bot.checks.question import Question, read_question
from bot.diagnosis.diagnose import CHECKS, diagnose
from bot.diagnosis.result import Diagnosis
from bot.settings.home import cache_folder
from bot.settings.operator import OperatorSettings
from bot.settings.repository import RepositorySettings
from bot.verdicts import preference
from index.code_knowledge import CodeKnowledge
from index.installed import involved
from index.installed.distributions import Distribution, Distributions
from index.installed.packages import InstalledPackages
from index.installed.pip_settings import Indexes, indexes_of_pip
from index.installed.python import Python, find_python
from index.installed.releases import ReleaseFinder
from index.names.model_requests import requested_architectures
from index.names.reading import names_in, refusal_in
from index.repository import UNKNOWN_NAME, Repository
from signatures import FixtrailError, Report


class InstalledCode:
    """One Python environment."""

    def __init__(self, python: str | None, package: str | None) -> None:
        self._python = find_python(python)
        self._installed = Distributions(self._python)
        self._indexes = _indexes(self._python)
        self._chosen = self._installed.get(canonicalize_name(package)) if package else None
        if package and not (self._chosen and self._chosen.has_files):
            raise FixtrailError(f"--package {package}: no installed files of it are listed in {self._python.prefix}")

    @contextmanager
    def explained(self, question: Question) -> Iterator[tuple[Diagnosis, list[str]]]:
        """Yield the best diagnosis, and sentences on what could not be checked.

        Each package that the failure involves is taken in turn as the project.
        """
        report = read_question(question, self._chosen.name if self._chosen else None)
        callers = involved.passed_through(report, self._installed)
        projects, doubts = self._projects(report, callers)
        finder = ReleaseFinder(self._indexes, cache_folder())
        with ExitStack() as opened:

            def diagnosed(project: Distribution | None, releases: ReleaseFinder) -> Diagnosis:
                packages = InstalledPackages(self._python, self._installed, releases, project, callers)
                knowledge = CodeKnowledge(
                    Repository(0, UNKNOWN_NAME), opened.enter_context(closing(packages)), finder.cache
                )
                return diagnose(knowledge, question, RepositorySettings())

            def of_each() -> Iterator[Diagnosis]:
                for project in projects:
                    yield (diagnosis := diagnosed(project, finder))
                    if _tells_of_a_name(diagnosis):
                        return

            # Only a missing name is looked for in other releases, so otherwise the choice needs no index.
            lacks_a_name = names_in(report) or refusal_in(report) or requested_architectures(report)
            if len(projects) > 1 and not lacks_a_name:
                offline = ReleaseFinder(Indexes(), finder.cache)
                projects = [min(projects, key=lambda project: _rank(diagnosed(project, offline)))]
            diagnoses = list(of_each())
            # A few files of each release often settle it. Their whole source is megabytes, and is the last resort.
            if lacks_a_name and not any(map(_tells_of_a_name, diagnoses)) and finder.allow_searches():
                diagnoses = list(of_each())
            best = min(diagnoses or [diagnosed(None, finder)], key=_rank)
            if best.verdict == "wrong-install":
                finder.of(self._installed[best.findings[0].package or best.package or ""]).look_for_deleted_modules()
            if best.request and best.findings[0].subject == "version":  # Every installed version is known.
                best = replace(best, findings=(), request=None)
            is_partial = any(each.horizon.is_partial for each in diagnoses)
            outage = ["Some releases could not be read, so a check was left out."] if is_partial else []
            yield best, [*doubts, *finder.gaps(), *outage]

    def _projects(self, report: Report, callers: list[Distribution]) -> tuple[list[Distribution], list[str]]:
        """Return the packages to examine, the likeliest first, and what may be wrong with that choice."""
        installed, prefix = self._installed, self._python.prefix
        doubts = [
            f"{each.name} is an editable install, which was not read; `--git {each.checkout}` reads its history."
            for each in involved.checkouts_in(report, installed)
        ]
        if involved.ran_elsewhere(report, self._python):
            doubts.append(f"The traceback is from another environment than {prefix}; --python names the right one.")
        projects = [self._chosen] if self._chosen else [*callers, *involved.named_by(report, installed)]
        if not projects and len(projects := involved.defining_owner(report, installed)) > 1:
            names = ", ".join(sorted(each.name for each in projects))
            return [], [*doubts, f"Several packages define that class ({names}); --package names the right one."]
        if not projects and report.failure:
            doubts.append(f"The failure passes through no package that is installed in {prefix}; --git reads a clone.")
        return [each for each in dict.fromkeys(projects) if each.has_files], doubts


def _indexes(python: Python) -> Indexes:
    operator = OperatorSettings()
    if operator.index_url:
        return Indexes((operator.index_url,), may_reach=operator.allows_host)
    return Indexes(why_none="FIXTRAIL_PACKAGE_INDEX is none") if operator.package_index else indexes_of_pip(python)


def _rank(diagnosis: Diagnosis) -> tuple[int, int]:
    """Lower is better. Without a comment, a lead is better than nothing."""
    stated = [*(diagnosis.findings if diagnosis.comment else ()), *diagnosis.leads]
    return preference(diagnosis.verdict), list(CHECKS).index(stated[0].check) if stated else len(CHECKS)


def _tells_of_a_name(diagnosis: Diagnosis) -> bool:
    return diagnosis.comment is not None and diagnosis.findings[0].check == "name"
