"""Exports as people save them, and output on a disk that is full."""

import json
import resource
import sqlite3
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from bot.store.migrate import open_in_folder
from index.store.engines import DatabaseUnavailable
from tests.support.threads import day

TITLE = "模型无法加载，启动时报错"
COMMENT = {"author": {"login": "b"}, "body": "加载模型的时候出现错误", "createdAt": "2024-01-06T00:00:00Z"}
RECORD = {"number": 1, "title": TITLE, **COMMENT, "labels": [{"name": "bug"}], "comments": [COMMENT]}
CLEAN = json.dumps([RECORD], ensure_ascii=False)


@pytest.fixture
def load(tmp_path, workspace):
    repository = workspace.repositories.add("example/acme")

    def run(content):
        (tmp_path / "export.json").write_bytes(content if isinstance(content, bytes) else content.encode())
        result = CliRunner().invoke(app, ["import", repository.name, str(tmp_path / "export.json")])
        return result, workspace.knowledge(repository).threads.get(1)

    return run


def capitalised(value):
    if isinstance(value, dict):
        return {key[0].upper() + key[1:]: capitalised(each) for key, each in value.items()}
    return list(map(capitalised, value)) if isinstance(value, list) else value


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("gbk"),
        CLEAN.encode("utf-16"),
        json.dumps(capitalised([RECORD])),
        *(
            CLEAN.replace('"2024-01-06T00:00:00Z"', json.dumps(time))
            for time in (
                "2024-01-06 00:00:00 UTC",
                "2024-01-06 08:00:00+08",
                "2024-01-06 00:00:00+00",
                "/Date(1704499200000)/",
                "2024-01-06 00:00:00 +0000 UTC",
                "2024-01-05 16:00:00.000000000 -0800 PST m=+0.001402",
                "2024-01-06 05:45:00 +0545 +0545",
                {"value": "/Date(1704499200000)/", "DateTime": "Saturday"},
                "1/6/2024 12:00:00 AM",
                "06.01.2024 00:00:00",
                "Sat, 06 Jan 2024 00:00:00 GMT",
            )
        ),
    ],
    ids=range(14),
)
def test_an_export_from_another_tool_gives_the_clean_result(load, content):
    result, thread = load(content)
    assert (result.exit_code, thread.title, thread.body, thread.labels) == (0, TITLE, COMMENT["body"], ("bug",))
    assert [(each.author.login, each.created_at) for each in (thread, *thread.comments)] == [("b", day(5))] * 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("2024-01-06T00:00:00Z", "01/06/2024 00:00"), "day and its month cannot be told apart"),
        (CLEAN.replace("2024-01-06T00:00:00Z", "2024"), "not a time"),
        (json.dumps([RECORD, RECORD])[:-30], "cut off"),
        (json.dumps([RECORD, RECORD])[:-2], "cut off"),
        (json.dumps([RECORD, RECORD])[:-1], "cut off"),
        (f"{json.dumps(RECORD)}\n{json.dumps(RECORD)[:60]}", "cut off"),
    ],
    ids=range(6),
)
def test_an_export_that_cannot_be_read_whole_fails_and_says_why(load, content, cause):
    result, _ = load(content)
    assert (result.exit_code, cause in " ".join(result.output.split())) == (1, True)


def test_a_thread_at_the_limit_of_gh_gets_a_warning(load):
    comments = [COMMENT | {"body": str(number)} for number in range(100)]
    result, _ = load(json.dumps([RECORD | {"comments": comments}]))
    assert "exactly 100 comments" in " ".join(result.output.split())


@pytest.mark.parametrize("command", ["replay", "digest"])
def test_a_full_disk_gives_one_line_and_leaves_the_earlier_page_whole(load, tmp_path, command):
    load(CLEAN)
    page = tmp_path / "page.html"
    page.write_text("earlier")
    # The limit is set once the database is closed, by way of the one function that writes the page.
    script = (
        "import resource, signal, bot.cli.files as f; write = f.write_file;"
        "signal.signal(signal.SIGXFSZ, signal.SIG_IGN);"
        f"f.write_file = lambda *a: (resource.setrlimit({resource.RLIMIT_FSIZE}, (100, 100)), write(*a));"
        "from bot.cli.main import main; main()"
    )
    arguments = [sys.executable, "-c", script, command, "example/acme", "--html", str(page)]
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, f"fixtrail: --html {page}: File too large")
    assert (page.read_text(), list(tmp_path.glob(".*.part"))) == ("earlier", [])


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(DatabaseUnavailable, match=r"needs 3\.35"):
        open_in_folder(tmp_path)
