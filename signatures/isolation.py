"""Let one reader fail without stopping the others."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def isolated(name: str, notes: list[str]) -> Iterator[None]:
    """Turn a fault into a note. The note leaves out the exception's text, which may quote the report."""
    try:
        yield
    except Exception as error:
        notes.append(f"{name} failed with {type(error).__name__}")
