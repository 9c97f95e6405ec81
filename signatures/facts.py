"""The data classes that the parser returns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Language = Literal["en", "zh"]
InstallMethod = Literal["pip", "image", "checkout", "vendor"]


@dataclass(frozen=True, slots=True)
class Frame:
    """One call in a stack."""

    file: str
    """Relative to its import root where that can be told, as in `lmdeploy/vl/engine.py`; otherwise `path`."""
    line: int | None
    function: str | None
    language: Literal["python", "native"] = "python"
    path: str = ""
    """The whole path as pasted, with forward slashes."""
    source: str | None = None
    """The first line of source text printed for the frame, stripped."""

    @property
    def passes_on(self) -> bool:
        """Whether it raises an exception that was made elsewhere, as `raise result` does with a worker's."""
        return re.fullmatch(r"raise [a-z_][a-z_.]*(?: from \w+)?", self.source or "") is not None


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """Identifies a failure across machines, runs and line-number changes."""

    digest: str
    """Identifies the error together with its stack."""
    error_digest: str
    """Identifies the type and message alone."""
    message: str
    """The message with addresses, sizes, paths and the like replaced by placeholders."""
    stack: tuple[str, ...]
    """The frames that counted, outermost first, each as `file:function`."""
    left_out: tuple[str | None, ...] = field(default=(), compare=False)
    """For each frame of the failure, why it did not count; None where it did."""


@dataclass(frozen=True, slots=True)
class Failure:
    """An exception or a crash."""

    type: str | None
    message: str
    frames: tuple[Frame, ...]
    fingerprint: Fingerprint
    is_wrapper: bool = False
    """It only relays another failure, as an exit code or an HTTP status does. Never match reports on it alone."""
    standing: str = ""
    """The reason for its rank among the report's failures."""
    is_survived: bool = False
    """The program printed it and went on, and the title is about something else."""
    sites: tuple[Frame, ...] = ()
    """The places in native code that the error's own text names, the likeliest to be the failing statement first."""


@dataclass(frozen=True, slots=True)
class Package:
    """An installed distribution."""

    version: str | None
    origin: str
    """The kind of text that named it, such as `listing` or `prose`."""
    commit: str | None = None


@dataclass(frozen=True, slots=True)
class Environment:
    """What the reporter runs. Package names are normalised as in PEP 503."""

    packages: Mapping[str, Package] = field(default_factory=dict)
    last_good: Mapping[str, str] = field(default_factory=dict)
    """Versions said to have worked. The key is empty where the sentence names no package."""
    python: str | None = None
    os: str | None = None
    gpu: str | None = None
    cuda: str | None = None
    model: str | None = None
    quantization: str | None = None
    install: InstallMethod | None = None
    image: str | None = None
    """The container image without its tag."""
    passed_over: tuple[str, ...] = ()
    """Versions that were named but not taken as installed, each with the reason."""


@dataclass(frozen=True, slots=True)
class Report:
    """Everything that could be read from one issue, comment or log."""

    title: str = ""
    failure: Failure | None = None
    """The root cause."""
    failures: tuple[Failure, ...] = ()
    """Every distinct failure, the root cause first."""
    environment: Environment = field(default_factory=Environment)
    prose: str = ""
    """The body, line by line, without stack frames, routine log lines, environment dumps and HTML comments."""
    language: Language = "en"
    notes: tuple[str, ...] = ()
    """Readers that raised, and parts of the text that were skipped."""
