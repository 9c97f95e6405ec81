"""Builds small projects release by release, and reports whose frames fit their code."""

from bot.checks.question import Question
from bot.diagnosis.diagnose import diagnose
from bot.settings.repository import RepositorySettings
from tests.support.git_repository import GitRepository
from tests.support.threads import day

SITE = "/venv/lib/python3.11/site-packages"
SCRIPT = '  File "/srv/app/main.py", line 3, in <module>\n    run()\n'


def pyproject(name="acme", *needs):
    return f'[project]\nname = "{name}"\ndependencies = {list(needs)}\n'


def project(path, first, *steps, name="acme", needs=()):
    """`first` is released as 1.0.0. Each step, a day later, is a tag's name or a commit's `(subject, files)`."""
    history = GitRepository(path)
    files = {"pyproject.toml": pyproject(name, *needs), f"{name.replace('-', '_')}/__init__.py": "", **first}
    history.commit("Start", files, date=day(0))
    history.tag("v1.0.0", date=day(0.5))
    for number, step in enumerate(steps, 1):
        if isinstance(step, str):
            history.tag(step, date=day(number))
        else:
            history.commit(*step, date=day(number))
    return history


def frame(history, path, text, function="<module>", at="v1.0.0", *, module=None, root=SITE):
    """The frame of the first line that has this text."""
    source = history.read(path, at)
    lines = (source if isinstance(source, str) else source.decode()).splitlines()
    number, line = next((n, line) for n, line in enumerate(lines, 1) if text in line)
    return f'  File "{root}/{module or path}", line {number}, in {function}\n    {line.strip()}\n'


def crash(error, *frames, stated="acme==1.0.0", words=""):
    return f"{words}\n\n{stated}\n\n```\nTraceback (most recent call last):\n{SCRIPT}{''.join(frames)}{error}\n```\n"


def register(workspace, history, threads=(), **fields):
    repository = workspace.repositories.add("example/acme", git=str(history.path) if history else None, **fields)
    knowledge = workspace.knowledge(repository)
    knowledge.threads.save(list(threads))
    knowledge.update_index()
    return knowledge


def ask(knowledge, body, title="It stops", on=30, **settings):
    return diagnose(knowledge, Question(title, body), RepositorySettings(**settings), day(on))


def claim(diagnosis):
    """The headline's JSON, without its text and its empty fields."""
    found = diagnosis.findings[0].to_json() if diagnosis.comment else {}
    return {key: value for key, value in found.items() if value is not None and key != "text"}
