"""One line of the table, and the clock."""

import time
from collections.abc import Callable
from dataclasses import dataclass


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
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start
