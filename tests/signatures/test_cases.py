"""Each report in cases/ against the snapshot beside it. `UPDATE_SNAPSHOTS=1 pytest` rewrites the snapshots."""

import os
from pathlib import Path

import pytest

from signatures import parse_report
from signatures.explain import explain

CASES = sorted((Path(__file__).parent / "cases").glob("*.md"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_report_matches_its_snapshot(case):
    reading = explain(parse_report(case.read_text(encoding="utf-8"), package="quill")) + "\n"
    snapshot = case.with_suffix(".txt")
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(reading, encoding="utf-8")
    assert reading == snapshot.read_text(encoding="utf-8")
