"""Read the operating system, the GPU, CUDA, and the model that was being run."""

import re
from collections import Counter
from collections.abc import Sequence

from signatures.environment.fields import Field

_MAX_VALUE_LENGTH = 100

_UNANSWERED = re.compile(
    r"n/?a\b|a(?:ll|ny)$|no\b|none|not |could not|unknown|_no response_|other|\W*$|<|\[?e\.g", re.IGNORECASE
)
_OS_LABEL = re.compile(r"os|os platform.*|operating system|操作系统|系统")
_PLATFORM_LABEL = re.compile(r"(?:sys\.|python )?platform")
_OS = re.compile(
    r"\b(?:(?:Ubuntu|Debian|CentOS|RHEL|Fedora|Rocky Linux|[mM]acOS|Android|iOS)"
    r"(?:[ -]?\d{1,2}(?:\.\d{1,2}){0,2}+(?!-\d))?"
    r"|ubuntu ?\d\d\.\d\d|Windows(?: ?(?:1[01]|7|Server \d{4}))?|WSL2?)\b"
)
_OS_FAMILY = re.compile(r"linux|windows|win32|darwin|mac|android|ios", re.IGNORECASE)
_GPU_LABEL = re.compile(r"gpu ?[\d,]*|gpu (?:models?|type)(?: and \w+)?|显卡")
_GPU = re.compile(
    r"(?=[ABGHLMPRTV9])\b(?:[AH][1-8]00|[GH]?B200|GH200|H20|A10G?|A[346]0|A[456]000|L40S?|L20|L4|V100S?|T4|P100|P40"
    r"|[RG]TX ?A?\d{4}(?: ?Ti)?|MI\d{2,3}[XA]?|RX ?\d{4}(?: ?XTX?)?|Arc A\d{3}|Gaudi ?\d|910B)\b"
)
_CUDA_LABELS = ("cuda runtime version", "cuda version", "cuda", "cuda/cudnn version", "cuda used to build pytorch")
_CUDA_VALUE = re.compile(r"(?:cuda ?)?v?((?:9|1\d)\.\d(?:\.\d{1,3})?)(?!\d)", re.IGNORECASE)
_CUDA = re.compile(
    r"[Cc](?<!\w.)(?:uda compilation tools, release |(?:UDA|uda)(?: [Vv]ersion:?| Runtime)?[ -]?)((?:9|1\d)\.\d)\b"
)
_CUDA_BUILD = re.compile(r"\+cu(\d\d)(\d)")

_MODEL_NAME = r"[\w.~/\\:-]{2,200}"
# Separate expressions that each begin with a literal are searched many times faster than one alternation.
_MODEL_ARGUMENTS = (
    re.compile(rf"""--model(?:[-_](?:path|id|name|dir))?[ =]{{1,3}}["']?({_MODEL_NAME})"""),
    re.compile(rf"""model(?<!\wmodel)(?:_(?:path|id|name|name_or_path))?"? ?[=:] ?["']({_MODEL_NAME})["']"""),
    re.compile(rf"""\((?:(?<=pretrained\()|(?<=LLM\()|(?<=pipeline\())["']([\w.-]{{0,100}}/{_MODEL_NAME})["']"""),
    re.compile(rf"""serve (?:api_server )?["']?([\w.-]{{0,100}}/{_MODEL_NAME})"""),
    re.compile(
        r"huggingface\.co/(?!docs|transformers/|spaces|datasets|blog|papers|collections)([\w.-]{1,100}/[\w.-]{1,100})"
    ),
)
_MODEL_IN_PROSE = re.compile(
    r"(?<![\w./-])(?:[\w-]{1,40}+/)?[A-Za-z][\w.]{1,30}+(?:-[\w.]{1,20}+){0,4}?-(?:\dx)?\d{1,3}(?:\.\d)?[Bb]\b(?:-\w{1,20}+){0,5}"
)
_HUB_CACHE = re.compile(r"models--([\w.-]+?)--([\w.-]+)")
_METHODS = (
    r"awq|gptq|gguf|fp8|nvfp4|mxfp4|fp4|nf4|int[48]|w[48]a(?:4|8|16)|bitsandbytes|bnb|q\d_k(?:_[sml])?|q\df\d\d(?:_\d)?"
)
_QUANTIZATION_ARGUMENT = re.compile(
    r"""(?:--quantization[ =]|--weight-format[ =]|\bquantization ?= ?["']?|\bload_in_low_bit ?= ?["'])"""
    r"(?!None|quant)(\w[\w-]{1,30}+)(?![.(\[])"
)
_QUANTIZATION = re.compile(rf"(?<![a-z\d])(?:{_METHODS})(?![a-z\d])")


def read_os(fields: Sequence[Field], prose: str) -> str | None:
    if stated := _answer(fields, _OS_LABEL):
        return stated
    if named := _OS.search(prose):
        return named[0]
    platform = _answer(fields, _PLATFORM_LABEL)
    return platform if platform and _OS_FAMILY.match(platform) else None


def read_gpu(fields: Sequence[Field], text: str) -> str | None:
    if stated := _answer(fields, _GPU_LABEL):
        return re.sub(r"^GPU \d+: | \(UUID.*", "", stated)
    named = _GPU.search(text)
    return named[0] if named else None


def read_cuda(fields: Sequence[Field], text: str) -> str | None:
    """The toolkit that is installed; failing that, the one that a package was built for."""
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
    is_placeholder = re.fullmatch(
        r"(?i)(?:my_?|your_?)?models?(?:[_-]?(?:path|name|dir))?(?:\.\w+)?|default|path|x+|-.*|.?", name
    )
    return None if is_placeholder else name


def read_quantization(text: str, model: str | None, title: str) -> str | None:
    """Logs list every method that exists, so only an argument, the model's name or the title is believed."""
    is_named = "quantization" in text or "weight-format" in text or "low_bit" in text
    if is_named and (argument := _QUANTIZATION_ARGUMENT.search(text)):
        return argument[1].lower()
    named = _QUANTIZATION.search(f"{model or ''} {title}".lower())
    return named[0] if named else None


def _answer(fields: Sequence[Field], label: re.Pattern[str]) -> str | None:
    answers = (field.value for field in fields if label.fullmatch(field.label))
    return next((answer[:_MAX_VALUE_LENGTH] for answer in answers if not _UNANSWERED.match(answer)), None)
