"""The kinds of failure that maintainers answer with a stock reply, as patterns on the lower-cased error."""

from collections.abc import Iterable

from index.search.generic import matches_any
from signatures.facts import Failure

FAILURE_KINDS = {
    "out-of-memory": (
        *("out of memory", "memoryerror", "bad_alloc", "bad allocation", "failed to allocate memory"),
        *("not enough memory", "no available memory for the cache", "available kv cache memory"),
    ),
    "timeout": ("timeouterror", "timed out", "operation timeout", "nccl*timeout"),
    "broken-install": (
        *("no module named", "undefined symbol", "dll load failed", "unable to load dll"),
        *("cannot open shared object file", "glibc*not found"),
    ),
    "gpu-driver": ("no nvidia driver", "driver version is insufficient", "driver*too old", "no kernel image"),
    "model-access": ("gatedrepoerror", "repositorynotfounderror", "gated repo", "not a valid model identifier"),
}


def failure_matches(failure: Failure, patterns: Iterable[str]) -> bool:
    return error_matches(f"{failure.type or ''}: {failure.message[:2000]}", patterns)


def error_matches(error: str, patterns: Iterable[str]) -> bool:
    """A stock reply's pattern, literal or glob, may stand anywhere in the error."""
    return matches_any(error, (form for pattern in patterns for form in (pattern, f"*{pattern}*")))
