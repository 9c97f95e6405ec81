"""A small project with one bug, for tests that need the whole trail.

Release 1.0.0 is tagged on day 1. Issue 7 reports the bug on day 5, and a maintainer names pull request 8 on day 6.
That merges on day 10, and 1.1.0 ships it on day 20.
"""

from tests.support.git_repository import GitRepository
from tests.support.threads import MAINTAINER, day, event, issue, said

NAME = "example/tinyserve"
PACKAGE = "tinyserve"
ISSUE, FIX = 7, 8
ERROR = "KeyError: 'rope_theta'"

_ENGINE = """\
from tinyserve.loader import load_model


class Engine:
    def start(self, path):
        self.model = load_model(path)
        return self.model
"""
_LOADER = """\
import json

{header}
def load_model(path):
    config = json.loads(path.read_text())
    return build_rotary(config)


def build_rotary(config):
{guard}    theta = config["rope_theta"]
    return {{"theta": theta, "size": config["head_size"]}}
"""
BUGGY_LOADER = _LOADER.format(header="", guard="")
FIXED_LOADER = _LOADER.format(
    header="DEFAULT_BASE = 10000.0\n\n", guard='    config = {"rope_theta": DEFAULT_BASE} | config\n'
)


def build_history(path, *, until=30):
    """The repository as it stood on that day. `advance` takes it further."""
    repository = GitRepository(path)
    files = {
        "pyproject.toml": f'[project]\nname = "{PACKAGE}"\n',
        "tinyserve/__init__.py": "",
        "tinyserve/engine.py": _ENGINE,
        "tinyserve/loader.py": BUGGY_LOADER,
    }
    repository.commit("Serve a first model", files, date=day(0))
    repository.tag("v1.0.0", date=day(1))
    advance(repository, since=1, until=until)
    return repository


def advance(repository, *, since, until):
    if since < 10 <= until:
        repository.commit(f"Tidy the loader's defaults (#{FIX})", {"tinyserve/loader.py": FIXED_LOADER}, date=day(10))
    if since < 20 <= until:
        repository.tag("v1.1.0", date=day(20))


def traceback(*, fixed=False, root="/opt/venv/lib/python3.11/site-packages"):
    """The failure as the code before the fix prints it, or the code after."""
    lines = (FIXED_LOADER if fixed else BUGGY_LOADER).splitlines()
    call, crash = (next(n for n, line in enumerate(lines, 1) if text in line) for text in ("return build_", "theta = "))
    return f"""\
Traceback (most recent call last):
  File "/srv/app/main.py", line 4, in <module>
    Engine().start(path)
  File "{root}/tinyserve/engine.py", line 6, in start
    self.model = load_model(path)
  File "{root}/tinyserve/loader.py", line {call}, in load_model
    return build_rotary(config)
  File "{root}/tinyserve/loader.py", line {crash}, in build_rotary
    theta = config["rope_theta"]
{ERROR}"""


def report(version="1.0.0", *, fixed=False, words="The engine does not start."):
    stated = f"{PACKAGE}=={version}\n\n" if version else ""
    return f"{words}\n\n{stated}```\n{traceback(fixed=fixed)}\n```\n"


def resolved_thread():
    body = report(words="Loading an older checkpoint stops with an error.")
    activity = said(MAINTAINER, f"Fixed in #{FIX}.", 6), event("closed", MAINTAINER, 11)
    return issue(ISSUE, "Older checkpoints do not load", body, *activity, on=5)


def register(workspace, history, threads=None, **fields):
    """Add the project to a workspace with its threads indexed, and return what is known of it."""
    repository = workspace.repositories.add(NAME, git=str(history.path) if history else None, **fields)
    knowledge = workspace.knowledge(repository)
    knowledge.threads.save([resolved_thread()] if threads is None else threads)
    knowledge.update_index()
    return knowledge
