"""Read the operating system, the GPU, CUDA, and the model that was being run."""

import re
from collections import Counter
from collections.abc import Sequence

from signatures.environment.fields import FormField
from signatures.rules import read_pairs, read_patterns_by_value

_MAX_VALUE_LENGTH = 100

_RULES = read_patterns_by_value("machine")
_OS = re.compile(rf"\b(?:{_RULES['os'].pattern})\b")
_CUDA_LABELS = next(rule for rule, kind in read_pairs("machine") if kind == "cuda labels").split("|")
_CUDA_VALUE = re.compile(r"(?:cuda ?)?v?((?:9|1\d)\.\d(?:\.\d{1,3})?)(?!\d)", re.IGNORECASE)
_CUDA = re.compile(
    r"[Cc](?<!\w.)(?:uda compilation tools, release |(?:UDA|uda)(?: [Vv]ersion:?| Runtime)?[ -]?)((?:9|1\d)\.\d)\b"
)
_CUDA_BUILD = re.compile(r"\+cu(\d\d)(\d)")

_MODEL_ARGUMENTS = [re.compile(rule) for rule, kind in read_pairs("machine") if kind == "model argument"]
_MODEL_IN_PROSE = re.compile(
    r"(?<![\w./-])(?:[\w-]{1,40}+/)?[A-Za-z][\w.]{1,30}+(?:-[\w.]{1,20}+){0,4}?-(?:\dx)?\d{1,3}(?:\.\d)?[Bb]\b(?:-\w{1,20}+){0,5}"
)
_HUB_CACHE = re.compile(r"models--([\w.-]+?)--([\w.-]+)")
_QUANTIZATION_ARGUMENT = re.compile(
    rf"(?:{_RULES['quantization argument'].pattern})(?!None|quant)(\w[\w-]{{1,30}}+)(?![.(\[])"
)
_QUANTIZATION = re.compile(rf"(?<![a-z\d])(?:{_RULES['quantization'].pattern})(?![a-z\d])")


def read_os(fields: Sequence[FormField], prose: str) -> str | None:
    if stated := _answer(fields, _RULES["os label"]):
        return stated
    if named := _OS.search(prose):
        return named[0]
    platform = _answer(fields, _RULES["platform label"])
    return platform if platform and _RULES["os family"].match(platform) else None


def read_gpu(fields: Sequence[FormField], text: str) -> str | None:
    if stated := _answer(fields, _RULES["gpu label"]):
        return re.sub(r"^GPU \d+: | \(UUID.*", "", stated)
    named = _RULES["gpu"].search(text)
    return named[0] if named else None


def read_cuda(fields: Sequence[FormField], text: str) -> str | None:
    """The installed toolkit's version, or else the CUDA version that a package was built for."""
    for label in _CUDA_LABELS:
        for field in fields:
            if field.label == label and (version := _CUDA_VALUE.match(field.value)):
                return version[1]
    if named := _CUDA.search(text):
        return named[1]
    build = _CUDA_BUILD.search(text)
    return f"{build[1]}.{build[2]}" if build else None


def read_model(text: str, prose: str) -> str | None:
    """A hub name such as `org/model`, or the last folder of a local path."""
    arguments = (argument for pattern in _MODEL_ARGUMENTS for argument in pattern.findall(text))
    candidates = Counter(name for argument in arguments if (name := _model_name(argument)))
    if candidates:
        return candidates.most_common(1)[0][0]
    named = _MODEL_IN_PROSE.search(prose)
    return named[0] if named else None


def _model_name(argument: str) -> str | None:
    if cached := _HUB_CACHE.search(argument):
        return f"{cached[1]}/{cached[2]}"
    parts = argument.replace("\\", "/").rstrip("/.").split("/")
    is_hub_name = len(parts) == 2 and parts[0][:1].isalnum() and ":" not in parts[0]
    name = "/".join(parts) if is_hub_name else parts[-1]
    return None if not name or _RULES["model placeholder"].fullmatch(name) else name


def read_quantization(text: str, model: str | None, title: str) -> str | None:
    """Read it from an argument, the model's name or the title. Logs are ignored, since they list every method."""
    if _RULES["quantization keyword"].search(text) and (argument := _QUANTIZATION_ARGUMENT.search(text)):
        return argument[1].lower()
    named = _QUANTIZATION.search(f"{model or ''} {title}".lower())
    return named[0] if named else None


def _answer(fields: Sequence[FormField], label: re.Pattern[str]) -> str | None:
    answers = (field.value for field in fields if field.value and label.fullmatch(field.label))
    return next((answer[:_MAX_VALUE_LENGTH] for answer in answers if not _RULES["unanswered"].match(answer)), None)
