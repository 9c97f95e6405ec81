"""One line of the table, and the clock."""

import os
import resource
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    work: str
    measured: str
    reference: str
    result: str
    bar: str
    met: bool

    def __str__(self) -> str:
        result = self.result if self.met else f"{self.result} **missed**"
        return f"| {self.work} | {self.measured} | {self.reference} | {result} | {self.bar} |"


HEADER = "| Work | Measured | Reference | Result | Bar |\n|---|---|---|---|---|"


def within(work: str, measured: float, reference: float, factor: float) -> Row:
    """Times are in seconds."""
    ratio = measured / reference
    return Row(work, duration(measured), duration(reference), f"{ratio:.2f}x", f"at most {factor:g}x", ratio <= factor)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


def timed(work: Callable[..., object], *arguments: object) -> float:
    """CPU seconds, with those of child processes, so that other work on the machine matters little. Linux only."""
    start = _cpu_seconds()
    work(*arguments)
    return _cpu_seconds() - start


def elapsed(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def children_of(process: int) -> list[int]:
    files = Path(f"/proc/{process}/task").glob("*/children")
    return [int(child) for file in files for child in file.read_text().split()]


def _cpu_seconds() -> float:
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    running = sum(int(Path(f"/proc/{child}/schedstat").read_text().split()[0]) for child in children_of(os.getpid()))
    return time.process_time() + ended.ru_utime + ended.ru_stime + running / 10**9
