"""Reads a request to support a model, and finds the change that added it."""

import re
from bisect import bisect_left
from dataclasses import dataclass

from index.code.fixes.change import is_source
from index.code.trees import GitTree
from index.docs.pages import help_pages
from index.git.commits import Commit
from index.names.reading import Name
from index.names.spelling import letters
from index.threads.rule_files import Phrases
from signatures.facts import Report

PHRASES = Phrases(__package__, "model_requests")
_ARCHITECTURE = re.compile(r"\b[A-Z]\w+For(?:CausalLM|ConditionalGeneration|[A-Z][a-z]+Classification)\b", re.ASCII)
_HUB_LINK = re.compile(
    r"(?:huggingface\.co|hf\.co|modelscope\.cn/models)/(?!docs|blog|papers|datasets|spaces|collections)([\w.-]+/[\w.-]*\w)"
)
_BARE_ID = re.compile(r"(?<![\w/.:-])[A-Za-z][\w-]+/[A-Za-z][\w.-]*\w(?![\w/])", re.ASCII)
_MOST_IDS = 4
_FAMILY = re.compile(r"[a-z]{3,}")


@dataclass(frozen=True, slots=True)
class ListedModel:
    model: str
    commit: Commit
    """It changed the code, and put the model's id into the docs."""
    path: str


def is_request(report: Report) -> bool:
    return PHRASES.says("asks_for_model", report.title.lower())


def requested_architectures(report: Report) -> list[Name]:
    """The architecture that a request's title asks for. Its body also names supported models, so is not read."""
    found = _ARCHITECTURE.findall(report.title) if report.failure is None and is_request(report) else []
    return [Name("architecture", name) for name in found[:1]]


def listed_model(report: Report, tip: GitTree) -> ListedModel | None:
    """The change that added a requested model: it has code, names the model, and puts its id into the docs."""
    if not is_request(report):
        return None
    named = dict.fromkeys([*_BARE_ID.findall(report.title), *_HUB_LINK.findall(report.prose)])
    title = letters(report.title)
    for model in list(named)[:_MOST_IDS]:
        family = _FAMILY.search(model.partition("/")[2].lower())
        found = _listing(model, tip) if family and family[0] in title else None
        if found and family and family[0] in letters(found.commit.subject):
            return found if any(is_source(path) and path.endswith(".py") for path in found.commit.paths) else None
    return None


def _listing(model: str, tip: GitTree) -> ListedModel | None:
    history, word = tip.history, re.compile(rf"{re.escape(model)}(?![\w-])")

    def lists(position: int, path: str) -> bool:
        source = history.read(history.trunk[position].sha, path)
        return source is not None and any(model in line and word.search(line) for line in source.lines)

    end = history.reach(tip.commit)
    found = []
    for path in help_pages(tip):
        if lists(end, path):
            edits = [position for position in history.touching(path) if position <= end]
            found.append((edits[bisect_left(edits, True, key=lambda position: lists(position, path))], path))
    if not found:
        return None
    position, path = min(found)
    return ListedModel(model, history.trunk[position], path)
