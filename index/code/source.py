"""Moved to `index.syntax.source`."""

from index.syntax.source import MAX_FILE_BYTES, SOURCES, SourceCache, SourceFile

__all__ = ["MAX_FILE_BYTES", "SOURCES", "SourceCache", "SourceFile"]
