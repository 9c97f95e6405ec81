"""A small inference library at release 1.0.0, and a search of whatever a test commits after it."""

import pytest

from index.ranking.search import ChangeQuery, ChangeSearch
from signatures import parse_report
from tests.support.git_repository import GitRepository
from tests.support.threads import day

MODEL = """\
from acme.merging import merge_images


def embed(tokens, images):
    patches = count_patches(images)
    return merge_images(tokens, patches)


def load_weights(weights, parameters):
    for name, weight in weights:
        parameters[name].copy_(weight)
"""
FILES = {
    "acme/__init__.py": "",
    "acme/models/otter.py": MODEL,
    "acme/models/heron_vl.py": MODEL,
    "acme/merging.py": """\
def merge_images(tokens, patches):
    if len(patches) != tokens.image_slots:
        raise ValueError(f"Cannot fit {len(patches)} image patches into {tokens.image_slots} reserved slots")
    return tokens.filled(patches)
""",
    "acme/sampler.py": """\
def apply_penalty(logits, options):
    window = options.penalty_window
    logits[-window:] -= options.penalty
    return logits





def pick_token(logits):
    return logits.argmax()
""",
}


class Project:
    def __init__(self, workspace, folder):
        self.workspace, self.cache = workspace, folder / "cache"
        self.git = GitRepository(folder / "acme")
        self.git.commit("Start", FILES, date=day(0))
        self.git.tag("v1.0.0")
        self.knowledge = workspace.knowledge(
            workspace.repositories.add("example/acme", git=str(self.git.path), package="acme")
        )
        self.search = self.reopened()

    def reopened(self):
        known = self.knowledge
        return ChangeSearch(known.codebase, known.threads, "example/acme", self.cache)

    def edit(self, message, path, old, new, **options):
        before = self.git.read(path)
        assert old in before
        return self.git.commit(message, {path: before.replace(old, new)}, **options)

    def fix_penalty(self, message="Fix the penalty when penalty_window is None (#10)", **options):
        return self.edit(message, "acme/sampler.py", "logits[-window:]", "logits[-(window or 0) :]", **options)

    def crash(self, error, *places):
        """A traceback from release 1.0.0. Each place is a path, a function and a part of a line."""
        lines = ["```", "Traceback (most recent call last):"]
        for path, function, text in places:
            number, line = next(pair for pair in enumerate(FILES[path].split("\n"), 1) if text in pair[1])
            lines += [f'  File "/env/site-packages/{path}", line {number}, in {function}', f"    {line.strip()}"]
        return "\n".join([*lines, error, "```"])

    def query(self, title, body="", *, version="1.0.0", moment=None, **fields):
        self.knowledge.codebase.refresh()
        report = parse_report(f"acme=={version}\n\n{body}" if version else body, title, "acme")
        build = self.knowledge.codebase.identify(report, moment)
        return ChangeQuery(report, build, f"{title}\n{report.prose}", **fields)

    def penalty_query(self, **fields):
        error = "TypeError: bad operand type for unary -: 'NoneType'"
        body = self.crash(error, ("acme/sampler.py", "apply_penalty", "-window"))
        return self.query("Crash in apply_penalty when penalty_window is None", body, **fields)

    def fixes(self, query, moment=None):
        return self.search.fixes(query, moment)


@pytest.fixture
def project(workspace, tmp_path):
    return Project(workspace, tmp_path)
