"""Runs `import` over its files, and tells of progress, problems and results."""

import io
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from bot.cli.output import console, messages, print_json
from index.importing.importer import GH_MOST_COMMENTS, Importer, Tally
from index.knowledge import Knowledge
from index.search.indexer import Progress
from signatures.errors import FixtrailError

PROBLEMS_SHOWN = 100
_RECORDS_BETWEEN_LINES = 10_000
_STAGE = "Loading (kB)"


class FileImport:
    def __init__(self, knowledge: Knowledge, files: Sequence[str], progress: Progress) -> None:
        self._knowledge = knowledge
        self._progress = progress
        # Measured first, so that a mistyped last name stops the command before the long work.
        self._sizes = [(file, _size_of(file)) for file in files]
        self._total_bytes = sum(size for _, size in self._sizes)
        self._done_bytes = 0
        self._problems = 0
        self._last_told = 0
        self._tallies: list[tuple[str, Tally]] = []

    @property
    def has_failed(self) -> bool:
        """A few broken records are no failure. A file that gave nothing else, or was not read to its end, is."""
        return any(tally.stopped_early or (tally.skipped and not tally.read) for _, tally in self._tallies)

    def load(self) -> None:
        for file, size in self._sizes:
            importer = Importer(self._knowledge.threads, self._knowledge.repository.name, partial(self._complain, file))
            self._last_told = 0
            try:
                with io.BufferedReader(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as raw:  # type: ignore[arg-type, type-var]
                    on_batch = partial(self._show_bytes, raw) if size else self._show_records
                    self._tallies.append((file, importer.load(raw, on_batch)))
            except OSError as error:
                raise FixtrailError(f"cannot read {file}: {error.strerror}") from None
            self._done_bytes += size
            if size:
                self._progress(_STAGE, self._done_bytes // 1000, self._total_bytes // 1000)

    def report(self, *, as_json: bool) -> None:
        for file, tally in self._tallies:
            if as_json:
                print_json({"file": file, "read": tally.read, "changed": tally.changed, "skipped": tally.skipped})
            else:
                counts = f"{tally.read:,} read, {tally.changed:,} new or changed, {tally.skipped:,} skipped"
                console.print(f"{_label(file)}: {counts}.", soft_wrap=True)
            if tally == Tally():
                _say(f"{_label(file)} holds no records; did the export fail?")
        name = self._knowledge.repository.name
        if self._problems > PROBLEMS_SHOWN:
            _say(f"only the first {PROBLEMS_SHOWN} of {self._problems:,} problems were shown")
        if others := sorted({tally.other_repository for _, tally in self._tallies if tally.other_repository}):
            _say(f"the records' URLs name {others[0]}; they were loaded into {name} all the same")
        if lacking := sum(tally.lacking_comments for _, tally in self._tallies):
            _say(
                f"the comments of {lacking:,} of these issues are not in the export, and most fixes are named in one;"
                f" `fixtrail sync {name}` loads them, and so does `gh issue list --json` with `comments`"
            )
        if cut := sum(tally.cut_comments for _, tally in self._tallies):
            _say(
                f"{cut:,} of these issues have exactly {GH_MOST_COMMENTS} comments, where `gh issue list` stops;"
                f" `fixtrail sync {name}` loads how they ended"
            )

    def _show_bytes(self, raw: io.BufferedIOBase, _: Tally) -> None:
        self._progress(_STAGE, (self._done_bytes + raw.tell()) // 1000, self._total_bytes // 1000)

    def _show_records(self, tally: Tally) -> None:
        """A pipe has no size to measure against."""
        if tally.read - self._last_told >= _RECORDS_BETWEEN_LINES:
            self._last_told = tally.read
            messages.print(f"Loading: {tally.read:,} read")

    def _complain(self, file: str, place: str | None, why: str) -> None:
        self._problems += 1
        if self._problems <= PROBLEMS_SHOWN or place is None:
            _say(f"{_label(file)}, {place}: {why}" if place else f"{_label(file)}: {why}")


def _size_of(file: str) -> int:
    """0 for a pipe."""
    if file == "-":
        return 0
    path = Path(file)
    try:
        if path.is_dir():
            raise FixtrailError(f"{file} is a folder; name the files in it, as in {path / '*.json'}")
        size = path.stat().st_size
        return size if path.is_file() else 0
    except OSError as error:
        raise FixtrailError(f"cannot read {file}: {error.strerror}") from None


def _label(file: str) -> str:
    return "standard input" if file == "-" else file


def _say(message: str) -> None:
    messages.print(f"fixtrail: {message}", soft_wrap=True)
