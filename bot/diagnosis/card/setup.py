"""Reads what a report ran on: its hardware, backend and model."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass

from bot.checks.inquiry import Inquiry
from bot.settings.triage import Route
from index.threads.rule_files import Phrases
from signatures.environment.fields import find_fields
from signatures.text import clean_lines

RULES = Phrases(__package__, "setup")
_LONGEST_ANSWER = 80
_CHARACTERS_READ = 20_000


@dataclass(frozen=True, slots=True)
class Setup:
    hardware: str | None = None
    backend: str | None = None
    model: str | None = None
    quantization: str | None = None

    def stated(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}

    def routes(self, routes: Mapping[str, Route]) -> Iterator[Route]:
        """Yield the routes whose key begins a word of this set-up, in any case."""
        text = "\n".join(self.stated().values()).lower()
        return (route for key, route in routes.items() if re.search(rf"(?<![a-z\d]){re.escape(key.lower())}", text))


def setup_of(inquiry: Inquiry) -> Setup:
    """What the reporter wrote in the issue form comes before what their logs mention."""
    environment, title = inquiry.report.environment, inquiry.report.title
    fields = [each for each in find_fields(clean_lines(inquiry.question.body[:_CHARACTERS_READ])) if each.origin == "form"]

    def answer(kind: str) -> str | None:
        values = (each.value for each in fields if RULES.says(kind, each.label))
        return next((v for v in values if 1 < len(v) <= _LONGEST_ANSWER and not RULES.says("no_answer", v.lower())), None)

    hardware = answer("hardware_label") or environment.gpu
    model = answer("model_label") or environment.model
    quantization = environment.quantization
    return Setup(
        hardware,
        answer("backend_label") or _only_backend(title),
        model and re.sub(r"\[([^\]]*)\]\(\S*\)|https?://[^/\s]*/", lambda link: link[1] or "", model),
        None if not quantization or quantization in (model or "").lower() else quantization,
    )


def _only_backend(title: str) -> str | None:
    """A title that names two compares them, and one that quotes an error may name the wrong one."""
    named = [name for name, rule in RULES.rules["backends"].items() if re.search(rule, title.lower())]
    return named[0] if len(named) == 1 else None
