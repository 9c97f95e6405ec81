"""A generated project: a git history with releases, and bug reports whose tracebacks fit those releases."""

import itertools
import random
import subprocess
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from index.threads.model import Actor, Comment, Event, Thread

PACKAGE = "bigserve"
COMMITS, COMMITS_PER_RELEASE = 3000, 75
MODULES, FUNCTIONS = 200, 12
FIRST_PULL = 1_000_000
START, SPAN = datetime(2022, 1, 1, tzinfo=UTC), timedelta(days=1000)
WITH_TRACEBACK = 0.6
MAINTAINER = Actor("maintainer", association="MEMBER")

_SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstv" for vowel in "aeiou"]
_WORDS = ["".join(random.Random(n).choices(_SYLLABLES, k=2 + n % 2 + (n > 2000))) for n in range(30_000)]
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(10, len(_WORDS) + 10)))
_TEMPLATE = "### Checklist\n- [x] I searched the existing issues.\n\n### Describe the bug\n"
HEADINGS = f"{_TEMPLATE}### Environment\n"
_LISTING = "\n".join(f"{word}=={n % 9}.{n % 14}.0" for n, word in enumerate(_WORDS[500:540]))

Site = tuple[int, int]
"""A module and a function in it."""


@dataclass(frozen=True)
class Sample:
    title: str
    words: str
    version: str
    bug: int | None
    traceback: str

    @property
    def body(self) -> str:
        environment = f"### Environment\n```\n{PACKAGE}=={self.version}\n{_LISTING}\n```\n"
        return f"{_TEMPLATE}{self.words}\n\n```\n{self.traceback}\n```\n\n{environment}"


class Project:
    """Each commit adds a guard to one function, and is the fix of the bugs that crash there."""

    def __init__(self, path: Path) -> None:
        self.path = path
        draw = random.Random(0)
        self._sites = [(draw.randrange(MODULES), draw.randrange(FUNCTIONS)) for _ in range(COMMITS)]
        self._releases = [Counter(self._sites[:end]) for end in range(0, COMMITS + 1, COMMITS_PER_RELEASE)]
        if path.exists():
            return
        subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", str(path)], check=True)
        subprocess.run(["git", "-C", str(path), "fast-import", "--quiet"], input=self._stream().encode(), check=True)

    def sample(self, seed: int, bugs: int) -> Sample:
        """`bugs` is how many different ones the tracker has."""
        draw = random.Random(seed)
        words = "\n".join(_sentence(draw, 20) for _ in range(draw.randint(2, 6)))
        bug = draw.randrange(bugs)
        release = max(0, bug % COMMITS // COMMITS_PER_RELEASE - draw.randrange(3))
        if draw.random() > WITH_TRACEBACK:
            return Sample(_sentence(draw, 8), words, _version(release), None, "")
        return Sample(_sentence(draw, 8), words, _version(release), bug, self._traceback(bug, release))

    def _traceback(self, bug: int, release: int) -> str:
        draw, guards = random.Random(-bug - 1), self._releases[release]
        # Like real ones, every stack starts in the same few entry points.
        callers = [(draw.randrange(min(MODULES, 3**depth)), depth) for depth in range(draw.randint(4, 11))]
        lines = ["Traceback (most recent call last):"]
        for module, function in (*callers, self._sites[bug % COMMITS]):
            line = sum(4 + guards[module, earlier] for earlier in range(function + 1)) - 2
            where = f"/opt/venv/lib/python3.11/site-packages/{_file(module)}"
            lines += [f'  File "{where}", line {line}, in {_name(module, function)}', _call(module, function)]
        return "\n".join([*lines, f"ValueError: cannot use {_WORDS[bug % len(_WORDS)]}_size for {_sentence(draw, 3)}"])

    def _stream(self) -> str:
        guards: Counter[Site] = Counter()
        files = {_file(module): _source(module, guards) for module in range(MODULES)}
        files |= {"pyproject.toml": f'[project]\nname = "{PACKAGE}"\n', f"{PACKAGE}/__init__.py": ""}
        parts = [commit_text(0, "Start", files)]
        for position, site in enumerate(self._sites):
            guards[site] += 1
            subject = f"Fix {_sentence(random.Random(position), 6)} (#{FIRST_PULL + position})"
            parts.append(commit_text(position + 1, subject, {_file(site[0]): _source(site[0], guards)}))
        for release in range(len(self._releases)):
            parts.append(f"reset refs/tags/v{_version(release)}\nfrom :{release * COMMITS_PER_RELEASE + 1}\n")
        return "\n".join(parts)


def thread_of(sample: Sample, number: int, total: int) -> Thread:
    """Half of the bugs have a named fix; the other threads have only talk."""
    opened = START + SPAN * number / total
    answered = opened + timedelta(hours=5)
    is_fixed = sample.bug is not None and sample.bug % 2 == 0
    reply = f"Fixed in #{FIRST_PULL + (sample.bug or 0) % COMMITS}." if is_fixed else sample.words[:150]
    return Thread(
        number,
        sample.title,
        opened,
        body=sample.body,
        author=Actor(f"user{number % 5000}"),
        updated_at=answered,
        state="closed" if is_fixed else "open",
        closed_at=answered if is_fixed else None,
        comments=(Comment(number, MAINTAINER, reply, answered),),
        events=(Event("closed", MAINTAINER, answered),) if is_fixed else (),
    )


def _sentence(draw: random.Random, length: int) -> str:
    return " ".join(draw.choices(_WORDS, cum_weights=_ZIPF, k=length))


def _version(release: int) -> str:
    return f"1.{release}.0"


def _file(module: int) -> str:
    return f"{PACKAGE}/{_WORDS[3000 + module]}{module}.py"


def _name(module: int, function: int) -> str:
    return f"run_{_WORDS[4000 + module * FUNCTIONS + function]}"


def _call(module: int, function: int) -> str:
    return f"    return state.{_name(module, function)}_step(batch)"


def _source(module: int, guards: Counter[Site]) -> str:
    lines = []
    for function in range(FUNCTIONS):
        checks = [f"    batch = state.check_{module}_{function}_{n}(batch)" for n in range(guards[module, function])]
        lines += [f"def {_name(module, function)}(state, batch):", *checks, _call(module, function), "", ""]
    return "\n".join(lines)


def commit_text(position: int, subject: str, files: dict[str, str], branch: str = "main") -> str:
    when = int((START + SPAN * position / COMMITS).timestamp())
    head = f"commit refs/heads/{branch}\nmark :{position + 1}\ncommitter Bench <bench@example.test> {when} +0000\n"
    changes = "".join(f"M 644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in files.items())
    return f"{head}data {len(subject)}\n{subject}\n{changes}"
