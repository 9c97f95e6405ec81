"""The parse command, and the report files that commands read."""

import gzip
import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest
import typer
from typer.testing import CliRunner

from bot.cli.parse import parse
from bot.cli.reports import read_report
from signatures import FixtrailError

LOG = """\
I'm on v0.5.1, it needs torch>=2.0.
Traceback (most recent call last):
  File "demo.py", line 1, in <module>
    load()
  File "C:\\Python311\\Lib\\site-packages\\quill\\io.py", line 9, in load
    return table[name]
KeyError: '[bold]:smile:'
"""


def run(*arguments, stdin=None):
    app = typer.Typer()
    app.command()(parse)
    return (
        CliRunner().invoke(app, [str(argument) for argument in arguments], input=stdin, catch_exceptions=False).stdout
    )


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(tmp_path / name)

    return save


def test_json_has_one_line_for_each_input_in_order(save):
    output = run("--json", "--package", "quill", save("log.txt", LOG.encode("utf-16")), save("empty.md", ""))
    first, second = map(json.loads, output.splitlines())
    innermost = {"file": "quill/io.py", "line": 9, "function": "load", "language": "python"}
    assert first["failure"]["frames"][-1].items() >= innermost.items()
    assert (first["failure"]["type"], first["packages"], first["python"]) == ("KeyError", {"quill": "0.5.1"}, "3.11")
    assert (second["failure"], second["packages"], second["python"]) == (None, {}, None)


def test_summary_prints_the_message_as_text():
    assert run("-", stdin=LOG).startswith("Root cause: KeyError: '[bold]:smile:'\n")


def test_output_survives_a_narrow_encoding(save):
    app = typer.Typer()
    app.command()(parse)
    result = CliRunner(charset="cp1252").invoke(app, [save("log.txt", "KeyError: '显'")])
    assert result.stdout.startswith("Root cause: KeyError: '\\u663e'")


def test_explain_says_why_something_did_not_count():
    output = run("--explain", "-", stdin=LOG)
    assert "- demo.py:1 in <module>  (the reporter's own script)" in output
    assert "+ quill/io.py:9 in load" in output
    assert "Passed over: torch 2.0: a requirement" in output
    frames = json.loads(run("--explain", "--json", "-", stdin=LOG))["failure"]["frames"]
    assert [frame["left_out"] for frame in frames] == ["the reporter's own script", None]


def test_an_issue_can_be_piped_in():
    issue = json.dumps({"title": "KeyError: 'gate'", "body": None})
    assert json.loads(run("--json", "-", stdin=issue))["failure"]["message"] == "'gate'"


@pytest.mark.parametrize("number", [7, 7.0, "7"])
def test_issue_object(save, number):
    issue = {"title": "Crash", "body": LOG, "number": number, "created_at": "2025-03-09T10:00:00+08:00"}
    file = read_report(save("issue.JSON", json.dumps(issue).encode("utf-8-sig")))
    assert (file.title, file.body, file.number) == ("Crash", LOG, 7)
    assert file.created_at == datetime(2025, 3, 9, 2, tzinfo=UTC)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("big.log", b"x" * 5_000_001, "larger than 5 MB"),
        ("log.gz", gzip.compress(b"log"), "gzip archive"),
        ("a.json", '{"title": ', "not valid JSON: .* line 1"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", "[]", "must hold one issue"),
        ("a.json", '{"title": "a"}', 'has no "body"'),
        ("a.json", '{"title": 1, "body": ""}', '"title" .* must be a string'),
        ("a.json", '{"title": "", "body": "", "number": 7.5}', "whole number"),
        ("a.json", '{"title": "", "body": "", "created_at": "today"}', '"created_at" .* must be a time'),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_bad_files_are_refused_with_the_cause(save, name, content, cause):
    with pytest.raises(FixtrailError, match=cause):
        read_report(save(name, content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FixtrailError, match=r"gone\.md: No such file"):
        read_report(str(tmp_path / "gone.md"))


def test_parse_starts_without_the_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-c", "from bot.cli.main import main; main()", "parse", "-"]
    done = subprocess.run(command, input=LOG, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "signatures.parser" in imported
    assert not imported & {"torch", "faiss", "sentence_transformers", "sqlalchemy", "sqlite3", "dbos"}
