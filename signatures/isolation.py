"""Let one reader fail without stopping the others."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def isolated(name: str, notes: list[str]) -> Iterator[None]:
    """Catch any exception and add a note. The note omits the exception's text, which may quote the report."""
    try:
        yield
    except Exception as error:
        notes.append(f"{name} failed with {type(error).__name__}")
