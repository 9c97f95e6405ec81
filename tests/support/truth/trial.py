"""Plays one story from the install to the advice, and says what went wrong."""

import platform
import random
import re
import shutil
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from bot.checks.question import Question
from bot.diagnosis.diagnose import diagnose
from bot.settings.operator import OperatorSettings
from bot.settings.repository import RepositorySettings
from bot.workspace import Workspace
from tests.support.git_repository import GitRepository
from tests.support.threads import day
from tests.support.truth import backend
from tests.support.truth.computer import OWNER_URL, Computer
from tests.support.truth.forms import CONDITION
from tests.support.truth.stories import LAST, NEXT_PYTHON, STEPS, story_of
from tests.support.wheels import WheelIndex, build_wheel

FIRST_PULL = 10
_BLOCK = re.compile(r"```sh\n(.*?)\n```", re.DOTALL)
_INLINE = re.compile(r"`((?:pip install|git fetch) [^`]+)`")


@dataclass
class Outcome:
    seed: int
    kind: str
    is_curable: bool
    report: str
    comment: str | None
    false_claims: list[str] = field(default_factory=list)
    failed_advice: list[str] = field(default_factory=list)
    is_cured: bool = False


class Trials(ExitStack):
    """One computer, index and bot, which every story uses in turn."""

    def __init__(self, folder):
        super().__init__()
        self._folder = Path(folder)
        self._index = self.enter_context(WheelIndex(self._folder / "index"))
        build_wheel(self._index.folder, "warm-up", "1.0", {})
        self._computer = self.enter_context(Computer(self._folder, self._index.url))
        settings = {"model": "none", "database_url": None, "package_index": self._index.url}
        self._workspace = self.enter_context(Workspace(OperatorSettings(home=self._folder / "home", **settings)))

    def play(self, seed, tamper=lambda diagnosis: diagnosis):
        """`tamper` may change the diagnosis before it is judged, to show that a wrong one is caught."""
        story, chance = story_of(seed), random.Random(-seed)
        history = self._publish(story)
        self._install(story)
        error = self._computer.run(story.beside | {"main.py": story.script})
        assert error, f"the script of seed {seed} was meant to fail"
        report = self._report(story, error, chance)
        diagnosis = tamper(self._diagnose(story, history, report, with_wheels=chance.random() < 0.3))
        outcome = Outcome(seed, story.kind, story.is_curable, report, diagnosis.comment)
        if diagnosis.comment:
            claims = [finding.to_json() for finding in diagnosis.findings]
            outcome.false_claims = list(self._false_claims(story, diagnosis, claims))
            self._follow(story, outcome, claims)
        return outcome

    def _publish(self, story):
        for folder in (self._index.folder, self._computer.hosted):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        self._index.yanked, self._index.pythons = [], {}
        for package in story.packages:
            for at, step in enumerate(package.steps):
                if step.is_published:
                    files = package.files(at)
                    wheel = backend.write_wheel(self._index.folder, files)
                    self._index.yanked += [wheel] * step.is_yanked
                    self._index.pythons[wheel] = re.search(r'requires-python = "(.*)"', files["pyproject.toml"])[1]
        return _history(self._computer.hosted, story.packages[0])

    def _install(self, story):
        computer, (own, *others) = self._computer, story.packages
        computer.clear()
        pins = [
            f"{each.name}=={each.versions[story.installed[each.name]]}"
            for each in others
            if each.name in story.installed
        ]
        version, extra = own.versions[story.installed[own.name]], f"[{story.extra}]" * bool(story.extra)
        command = f"pip install --no-deps '{own.name}{extra}=={version}' {' '.join(pins)}"
        if story.is_checkout:
            clone = f"git clone -q --depth 1 --branch v{version} {OWNER_URL}{own.name}.git ."
            command = f"{clone} && pip install --no-deps -e '.{extra}' {' '.join(pins)}"
        assert (problem := computer.shell(command, computer.checkout)) is None, problem

    def _report(self, story, error, chance):
        own, installed = story.packages[0].name, self._computer.installed()
        lines = ["My script stops."]
        if story.is_checkout:
            lines.append(f'I built from source, with `pip install -e ".{f"[{story.extra}]" * bool(story.extra)}"`.')
        elif story.extra:
            lines.append(f'I ran `pip install "{own}[{story.extra}]"` some time ago.')
        listing = "\n".join(f"{name}=={version}" for name, version in sorted(installed.items()))
        stated = [f"```\n$ pip freeze\n{listing}\n```", f"I use {own} {installed[own]}.", ""]
        lines.append(chance.choices(stated, [7, 2, 1])[0])
        lines.append(f"Python {platform.python_version()}" * (chance.random() < 0.8))
        # Without its source, the reporter's own class could not be told from the package's by anybody.
        if chance.random() < 0.4 or "\nclass " in story.script:
            lines.append(f"```python\n{story.script}```")
        return "\n\n".join([*filter(None, lines), f"```\n{error}```\n"])

    def _diagnose(self, story, history, report, with_wheels):
        wheels = self._index.url if with_wheels else None
        name = f"example/{story.packages[0].name}"
        repository = self._workspace.repositories.add(name, git=str(history.path), wheels=wheels)
        try:
            knowledge = self._workspace.knowledge(repository)
            return diagnose(knowledge, Question("It stops", report), RepositorySettings(), day(30))
        finally:
            self._workspace.forget(repository)

    def _false_claims(self, story, diagnosis, claims):
        installed, own = self._computer.installed(), story.packages[0]
        for package, version in re.findall(
            r"(?:You are running|[Yy]ou have) (?:([a-z]+) )?(\d+\.\d+\.0)\b", diagnosis.comment
        ):
            if installed.get(package or own.name) != version and version != platform.python_version():
                yield f"they do not have {package} {version}"
        if diagnosis.verdict in ("wrong-install", "has-fix") and not story.beside:
            yield f"the verdict is {diagnosis.verdict}"
        for claim in claims:
            check = {"name": self._is_name_right, "requirement": self._is_required, "fixing-change": _is_fix}
            is_right = check.get(claim["check"])
            if not (is_right(story, claim) if is_right else story.beside):
                yield claim["text"]

    def _is_name_right(self, story, claim):
        change, owner = claim["change"], story.owner
        if owner is None or claim["package"] != owner.name:
            return bool(story.beside) and change is None
        theirs = story.installed[owner.name]
        if claim["replacement"] and not self._has(story, claim["replacement"], theirs):
            return False
        if change not in ("added", "removed"):
            return not any(self._has(story, story.name, at) for at in range(theirs, STEPS))
        at, is_added = owner.versions.index(claim["release"]) if claim["release"] else LAST, change == "added"
        turns = at > 0 and [self._has(story, story.name, each) for each in (at - 1, at)] == [not is_added, is_added]
        return turns and (at > theirs) == is_added and claim["pull"] in (None, FIRST_PULL + at)

    def _has(self, story, name, at):
        """Whether the name works at one step of its owner, with any condition met."""
        folder = self._folder / "probe"
        shutil.rmtree(folder, ignore_errors=True)
        files = story.owner.files(at) | {"helper.py": "", "probe.py": story.probe(name)}
        for path, content in ({path: text.encode() for path, text in files.items()} | backend.made_from(files)).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        return self._computer.shell("exec python -S probe.py", folder, **{CONDITION: "1"}) is None

    def _is_required(self, story, claim):
        own = story.packages[0]
        needs = self._computer.requirements(own.name, story.extra)
        if claim["pull"]:
            needs = map(Requirement, own.steps[claim["pull"] - FIRST_PULL].needs)
        is_declared = any(
            (need.name, need.specifier) == (claim["package"], SpecifierSet(claim["subject"])) for need in needs
        )
        return is_declared and (not claim["pull"] or _is_fix(story, claim))

    def _follow(self, story, outcome, claims):
        """Tries each piece of advice alone: the replacement, the headline's commands, and any other command."""
        computer, body = self._computer, outcome.comment.partition("<details>")[0]
        problems = {}
        for replacement in filter(None, (claim["replacement"] for claim in claims if story.is_scripts_own_call)):
            problems[f"write {replacement}"] = computer.run({"main.py": story.probe(replacement)})
        if not re.search("Python 3|python3", outcome.report) and f"needs Python `{NEXT_PYTHON}`" in body:
            body = ""  # The bot cannot know their Python, and has told them which one the command needs.
        blocks = [block for block in _BLOCK.findall(body) if block.startswith(("pip install", "git fetch"))]
        commands = filter(None, [" && ".join(blocks), *_INLINE.findall(_BLOCK.sub("", body))])
        for number, command in enumerate(commands):
            if number:
                self._install(story)
            problems[command] = self._problem_after(story, command)
        outcome.failed_advice = [f"{step}: {problem[-400:]}" for step, problem in problems.items() if problem]
        outcome.is_cured = bool(problems) and not outcome.failed_advice

    def _problem_after(self, story, command):
        computer, own = self._computer, story.packages[0].name
        broken, before = computer.broken(story.extra), computer.installed()
        if problem := computer.shell(command, computer.checkout) or computer.run({"main.py": story.script}):
            return problem
        if story.is_checkout and not (computer.site / f"{own}.pth").exists():
            return "their checkout was replaced by a wheel"
        new = [f"{name}-{version}-" for name, version in computer.installed().items() if before.get(name) != version]
        if "git" not in command and any(wheel.startswith(tuple(new)) for wheel in self._index.yanked):
            return "a yanked release was installed"
        return f"it breaks {newly}" if (newly := computer.broken(story.extra) - broken) else None


def _history(folder, package):
    """One commit a day, each but the last with a tag. For speed, one run of git writes them all."""
    history, script = GitRepository(folder / f"{package.name}.git", bare=True), []
    for at, step in enumerate(package.steps):
        who = f"maintainer <maintainer@example.com> {int(day(at).timestamp())} +0000"
        script += [
            f"commit refs/heads/main\nmark :{at + 1}\ncommitter {who}",
            _data(f"{step.subject} (#{FIRST_PULL + at})"),
        ]
        script += ["deleteall", *(f"M 100644 inline {path}\n{_data(text)}" for path, text in package.files(at).items())]
        script += [f"reset refs/tags/v{version}\nfrom :{at + 1}" for version in package.versions[at : at + 1]]
    history.git("fast-import", "--quiet", stdin="\n".join([*script, ""]).encode())
    return history


def _data(text):
    return f"data {len(text.encode())}\n{text}"


def _is_fix(story, claim):
    at, versions = story.fixed_at, [*story.packages[0].versions, None]
    return at is not None and (claim["pull"], claim["release"]) == (FIRST_PULL + at, versions[at])
