"""The kinds of failure that maintainers answer with a stock reply, as patterns on the lower-cased error."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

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
    error = f"{failure.type or ''}: {failure.message[:2000]}".lower()
    return any(pattern.lower() in error or fnmatchcase(error, f"*{pattern.lower()}*") for pattern in patterns)
