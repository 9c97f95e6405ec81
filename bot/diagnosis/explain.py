"""Explains reports from code alone: from a checkout where there is one, and otherwise from the installed packages."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bot.checks.question import Question
from bot.diagnosis.checkout import opened_checkout
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.installed import InstalledCode
from bot.diagnosis.result import Diagnosis
from index.crash.blame import installed_module
from index.git.command import Git, NotARepository
from index.names.reading import names_in
from signatures import FixtrailError


@dataclass(frozen=True, slots=True)
class CodeOptions:
    """Where the user said that the code is."""

    git: Path | None = None
    wheels: str | None = None
    python: str | None = None
    package: str | None = None
    dependencies: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Explanation:
    diagnosis: Diagnosis
    unchecked: list[str]
    """What could not be checked, and why, in sentences."""

    def to_json(self) -> dict[str, object]:
        from bot.diagnosis.card.facts import card_of

        return self.diagnosis.to_json() | {"card": card_of(self.diagnosis).to_json(), "unchecked": self.unchecked}


def explain_each(questions: Iterable[Question], options: CodeOptions) -> Iterator[Explanation]:
    """Use each explanation before asking for the next: some of its parts are read only then, from open sources."""
    is_placed = options.git is not None or options.wheels is not None
    if options.python is not None and (is_placed or options.dependencies):
        raise FixtrailError("--python examines installed packages, and cannot go with --git, --wheels or --dependency")
    if is_placed or (options.python is None and _is_checkout(Path.cwd())):
        git = options.git if is_placed else Path.cwd()
        with opened_checkout(git, options.wheels, options.package, options.dependencies) as (knowledge, settings):
            for question in questions:
                diagnosis = diagnose(knowledge, question, settings)
                hint = [] if is_placed or diagnosis.comment else _hint_at_installed(diagnosis)
                yield Explanation(diagnosis, [*knowledge.codebase.gaps, *hint])
        return
    if options.dependencies:
        raise FixtrailError("--dependency belongs to a repository: run this in a checkout, or give --git or --wheels")
    installed = InstalledCode(options.python, options.package)
    for question in questions:
        with installed.explained(question) as (diagnosis, unchecked):
            yield Explanation(diagnosis, unchecked)


def _is_checkout(folder: Path) -> bool:
    if shutil.which("git") is None:
        return False
    try:
        Git(folder).close()
    except NotARepository:
        return False
    return True


def _hint_at_installed(diagnosis: Diagnosis) -> list[str]:
    """For somebody whose own program is in git, and crashes in a library."""
    failure, own = diagnosis.report.failure, diagnosis.inquiry.main.trees.layout.roots
    modules = {installed_module(frame.path) for frame in failure.frames} if failure else set()
    modules |= {(name.module or name.qualifier or "").partition(".")[0] for name in names_in(diagnosis.report)}
    is_foreign = any(module and module not in own for module in modules)
    return ["Only this checkout was read; `--python python` examines the installed packages."] if is_foreign else []
