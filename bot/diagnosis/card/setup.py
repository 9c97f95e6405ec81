"""Reads what a report ran on: its hardware, backend and model."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass

from bot.checks.inquiry import Inquiry
from bot.settings.triage import Route
from index.threads.rule_files import Phrases
from signatures.environment.fields import find_fields
from signatures.environment.machine import read_quantization
from signatures.text import clean_lines

RULES = Phrases(__package__, "setup")
_MODEL_FILE = re.compile(r"(?:-m|tensors from) +[\"']?(?:\S{0,300}[/\\])?([\w.-]{1,100}\.gguf)\b")
_MODEL_NAME = re.compile(r"\b[A-Z][A-Za-z]{2,30}[\d.]{0,5}-(?:[A-Za-z]{1,12}-)?[A-Z]?\d")
_LISTED_GPU = re.compile(r"\bGPU \d+: ([A-Z][\w -]{2,60})")
_LONGEST_ANSWER = 80
_CHARACTERS_READ = 20_000


@dataclass(frozen=True, slots=True)
class Setup:
    hardware: str | None = None
    backend: str | None = None
    model: str | None = None
    quantization: str | None = None
    part: str | None = None
    """The module or program that the issue form says is affected."""

    def stated(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}

    def routes(self, routes: Mapping[str, Route]) -> Iterator[Route]:
        """Yield the routes whose key begins a word of this set-up, in any case."""
        text = "\n".join(self.stated().values()).lower()
        return (route for key, route in routes.items() if re.search(rf"(?<![a-z\d]){re.escape(key.lower())}", text))


def setup_of(inquiry: Inquiry) -> Setup:
    """What the reporter wrote in the issue form comes before what their logs mention."""
    environment, title = inquiry.report.environment, inquiry.report.title
    fields = [
        each for each in find_fields(clean_lines(inquiry.question.body[:_CHARACTERS_READ])) if each.origin == "form"
    ]

    def answer(kind: str) -> str | None:
        values = (each.value.strip(" ;.-") for each in fields if RULES.says(f"{kind}_label", each.label))
        fitting = (value for value in values if len(value) <= _LONGEST_ANSWER and RULES.says(kind, value.lower()))
        return next((value for value in fitting if not RULES.says("no_answer", value.lower())), None)

    body = inquiry.question.body[:_CHARACTERS_READ]
    hardware = answer("hardware") or _gpus(environment.gpu, f"{title}\n{body}")
    loaded = _MODEL_FILE.search(body)
    model = answer("model") or _model_that_ran(environment.model, title, body) or (loaded and loaded[1])
    if model and (subject := _MODEL_NAME.search(title)) and subject[0][:4].lower() not in model.lower():
        model = None  # The title is about another, so this may be one that works.
    # Without an argument it is a word of the title, or of the model's name, which is shown anyway.
    quantization = read_quantization(body, None, "")
    failure = inquiry.report.failure
    return Setup(
        hardware,
        _backends(answer("backend"), _only_backend(title, failure.message if failure else "")),
        model
        and re.sub(
            r"\[([^\]]*)\]\(\S*\)|https?://[^/\s]*/|/(?:blob|tree|resolve)/\S*", lambda link: link[1] or "", model
        ),
        None if not quantization or quantization in (model or "").lower() else quantization,
        answer("part"),
    )


def _gpus(first: str | None, text: str) -> str | None:
    """Return each kind that the machine lists. One that only a comment in pasted code names is not theirs."""
    if listed := dict.fromkeys(name.strip() for name in _LISTED_GPU.findall(text)):
        return ", ".join(listed)
    lines = [line for line in text.split("\n") if first and first in line]
    return None if lines and all(line.lstrip().startswith(("# ", "// ")) for line in lines) else first


def _model_that_ran(model: str | None, title: str, body: str) -> str | None:
    """A model that only a sentence names may be one that works."""
    if model is None or not RULES.says("model", model) or RULES.says("no_answer", model.lower()):
        return None
    is_argument = re.search(rf"""(?:[/="']|(?:-m|model|serve) +){re.escape(model)}""", body)
    return model if is_argument or model.rpartition("/")[2][:4].lower() in title.lower() else None


def _backends(answered: str | None, titled: str | None) -> str | None:
    """People pick the wrong entry in a form's list, so another backend in the title is shown beside it."""
    if answered and titled and not re.search(RULES.rules["backends"][titled], f"{answered.lower()} backend"):
        return f"{answered}, {titled}"
    return answered or titled


def _only_backend(title: str, error: str) -> str | None:
    """A title that names two compares them, and one that quotes an error may name the wrong one."""
    named = [(name, rule) for name, rule in RULES.rules["backends"].items() if re.search(rule, title.lower())]
    is_quoted = any(name == "CUDA" and re.search(rule, error.lower()) for name, rule in named)  # ROCm's say so too.
    return named[0][0] if len(named) == 1 and not is_quoted else None
