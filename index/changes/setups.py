"""Which model family, backend or quantisation a change is for, and whether the reporter uses it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from index.changes.diffs import code_paths
from index.changes.digest import subject_of
from index.code.git.commits import Commit
from signatures.facts import Report

_CHARACTERS = 3000
_LONGEST_NAME_IN_WORDS = 3
# In such a folder, each family has a file or a folder that is named after it.
_FAMILY = re.compile(
    r"(?:^|/)(?:models?|model_zoo|backends?|quantization|quantizers?|platforms?|providers?|devices?)/(?=([\w-]+))"
)
_SHARED = re.compile(r"_|(?:\w+_)?(?:utils?|base|common|registry|interfaces?|abstract|config|loader|auto)(?:_|$)")
# Those that have no file of their own in every project, each with its other names.
_WELL_KNOWN = (
    "rocm amd hip mi210 mi250 mi300 mi300x radeon",
    "tpu xla pallas",
    "xpu ipex",
    "hpu gaudi habana",
    "npu ascend",
    "neuron inferentia trainium",
    "macos mps metal",
    "bitsandbytes bnb",
    "gguf ggml",
    *("openvino", "tensorrt", "directml", "vulkan", "windows", "awq", "gptq", "fp8", "marlin", "flashinfer"),
)
_CANONICAL = {name: names.split()[0] for names in _WELL_KNOWN for name in names.split()}
_WORD = re.compile(r"[a-z]+|[0-9]+")
_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True, slots=True)
class Setup:
    """Every name that a report could be giving to what it runs."""

    stated: frozenset[str]
    """In its title, or as its model or quantisation."""
    mentioned: frozenset[str]
    """Anywhere."""


def setup_of(report: Report) -> Setup:
    environment, failure = report.environment, report.failure
    stated = _names((report.title, environment.model, environment.quantization))
    machine = (environment.gpu, environment.os, environment.image, environment.cuda and "cuda")
    crash = (*dict.fromkeys(frame.file for frame in failure.frames), failure.message) if failure else ()
    return Setup(stated, stated | _names((*machine, *crash, report.prose)))


def scope_of(commit: Commit) -> tuple[frozenset[str], ...]:
    """The families, and the backends or quantisations, that a change is for. A report must share one of each."""
    in_subject = _names([subject_of(commit)])
    by_path = [_families(path) for path in code_paths(commit)]
    families = frozenset[str]().union(*by_path)
    named = families & in_subject or (families if all(by_path) else frozenset())
    return tuple(filter(None, (named, in_subject.intersection(_CANONICAL.values()))))


def _families(path: str) -> set[str]:
    """`qwen2vl`, `qwen2` and `qwen` for `models/qwen2_vl.py`: a report may name any of them."""
    stems = [stem for stem in _FAMILY.findall(path.lower()) if not _SHARED.match(stem)]
    starts = ("".join(words[:end]) for words in map(_WORD.findall, stems) for end in range(1, len(words) + 1))
    return {_CANONICAL.get(name, name) for name in starts if len(name) > 2}


def _names(texts: Iterable[str | None]) -> frozenset[str]:
    """Neighbouring words are run together, since "MiniCPM-V 2" is `minicpmv` in a path."""
    joined = " ".join(text[:_CHARACTERS] for text in texts if text)
    words = _WORD.findall(_CAMEL_JOINT.sub(" ", joined).lower())
    runs, names = words, set(words)
    for extra in range(1, _LONGEST_NAME_IN_WORDS + 1):
        runs = list(map(str.__add__, runs, words[extra:]))
        names.update(runs)
    return frozenset(names | {_CANONICAL[name] for name in names & _CANONICAL.keys()})
