import gzip
import io
import json
import tracemalloc
import zipfile
from contextlib import closing
from dataclasses import replace
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.store.migrate import open_in_folder
from index.importing import importer, scanner
from index.importing.importer import Importer
from index.importing.scanner import Scanner
from index.store.repositories import RepositoryStore
from index.store.threads import ThreadStore
from index.threads.model import Actor, Comment
from index.threads.records import thread_from_json
from tests.support.threads import day, issue

WHEN = "2024-01-02T00:00:00Z"
_names = (f"example/project-{n}" for n in count())


def record(number, **fields):
    return {"number": number, "title": f"显存 {number}", "created_at": WHEN, "body": 'a\n{"b": [', **fields}


RECORDS = [record(n, labels=[{"name": "bug"}], milestone={"number": 99, "title": "v1"}) for n in (1, 2, 3)]


def lines(*records):
    return "".join((each if isinstance(each, str) else json.dumps(each, ensure_ascii=False)) + "\n" for each in records)


class Project:
    def __init__(self, database):
        self.name = next(_names)
        self.threads = ThreadStore(database, RepositoryStore(database).add(self.name))
        self.problems = []

    def load(self, data, **options):
        raw = io.BufferedReader(io.BytesIO(data.encode() if isinstance(data, str) else data))
        return Importer(self.threads, self.name, lambda *problem: self.problems.append(problem)).load(raw, **options)


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    with closing(open_in_folder(tmp_path_factory.mktemp("imports"))) as opened:
        yield opened


@pytest.fixture
def project(database):
    return Project(database)


FORMS = {
    "lines": lines(*RECORDS),
    "one line": json.dumps(RECORDS),
    "indented": json.dumps(RECORDS, indent=2),
    "pages": json.dumps(RECORDS[:2]) + json.dumps(RECORDS[2:]) + "[]",
    "slurped pages": json.dumps([RECORDS[:2], RECORDS[2:]]),
    "search": json.dumps({"total_count": 3, "items": RECORDS}) + '{"total_count": 3, "items": []}',
    "joined with marks": ("\ufeff" + lines(RECORDS[0]) + "\ufeff" + lines(*RECORDS[1:])).replace("\n", "\r\n"),
    "gzip": gzip.compress(lines(RECORDS[0]).encode()) + gzip.compress(lines(*RECORDS[1:]).encode()),
    "gzipped utf-16": gzip.compress(lines(*RECORDS).encode("utf-16")),
    **{encoding: lines(*RECORDS).encode(encoding) for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_file_gives_the_same_threads(project, form):
    tally = project.load(FORMS[form])
    assert (tally.read, tally.changed, project.problems) == (3, 3, [])
    expected = issue(2, "显存 2", 'a\n{"b": [', on=1, author=Actor(), updated_at=None, labels=("bug",), milestone="v1")
    assert project.threads.get(2) == expected


def test_windows_text_is_read_and_what_no_database_holds_is_dropped(workspace_on_each_database):
    project = Project(workspace_on_each_database.database)
    text = lines(record(1, title="café’s", body=""), json.dumps(record(2, body="a\0b\ud83d"))).encode("utf-16")
    assert project.load(text).changed == 2
    assert (project.threads.get(1).title, project.threads.get(2).body) == ("café’s", "ab?")
    assert project.load(text).changed == 0


def test_gh_and_rest_describe_a_thread_alike():
    url = "https://github.com/example/project/issues/5"
    shared = {"number": 5, "title": "Fails", "body": None, "labels": [{"name": "bug"}], "assignees": [{"login": "a"}]}
    rest = shared | {
        **{"html_url": url, "state": "closed", "state_reason": "not_planned", "created_at": WHEN, "closed_at": WHEN},
        "user": {"login": "triage[bot]", "type": "Bot"},
        "comments": 1,
        "comment_data": [{"id": "12", "user": {"login": "stale[bot]"}, "body": "Closing", "created_at": WHEN}],
    }
    gh = shared | {
        **{"url": url, "state": "CLOSED", "stateReason": "NOT_PLANNED", "createdAt": WHEN, "closedAt": WHEN},
        "author": {"login": "app/triage", "is_bot": True},
        "comments": [
            {
                "id": "IC_x",
                "url": f"{url}#issuecomment-12",
                "author": {"login": "stale"},
                "body": "Closing",
                "createdAt": WHEN,
            }
        ],
    }
    thread = thread_from_json(gh, "example/project")
    assert thread == thread_from_json(rest, "example/project")
    assert (thread.kind, thread.state, thread.state_reason) == ("issue", "closed", "not_planned")
    assert thread.comments == (Comment(12, Actor("stale[bot]", is_bot=True), "Closing", day(1)),)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"state": "MERGED", "mergedAt": WHEN, "mergeCommit": {"oid": "abc"}}, ("pull", "closed", day(1), "abc")),
        ({"state": "MERGED", "closedAt": WHEN}, ("pull", "closed", day(1), None)),
        ({"state": "OPEN", "mergedAt": None, "closedAt": "0001-01-01T00:00:00Z"}, ("pull", "open", None, None)),
        ({"headRefName": "fix", "closed": True}, ("pull", "closed", None, None)),
        ({"pull_request": {"merged_at": WHEN}}, ("pull", "closed", day(1), None)),
        ({"merged_at": None, "merge_commit_sha": "trial"}, ("pull", "open", None, None)),
        ({"url": "https://github.com/example/project/pull/1"}, ("pull", "open", None, None)),
        ({"url": "https://github.com/example/pull/issues/1"}, ("issue", "open", None, None)),
    ],
)
def test_a_pull_request_is_known_by_any_of_its_signs(fields, expected):
    thread = thread_from_json(record(1, **fields), "example/project")
    assert (thread.kind, thread.state, thread.merged_at, thread.merge_commit) == expected


def test_a_narrower_export_adds_to_what_is_known_and_erases_nothing(project):
    full = record(1, state="closed", closed_at=WHEN, labels=["bug"], user="a", author_association="OWNER", head={})
    project.load(lines(full))
    before = project.threads.get(1)
    narrow = {"number": 1, "title": "New", "createdAt": WHEN, "author": {"login": "a"}}
    project.load(lines(narrow))
    assert project.threads.get(1) == replace(before, title="New")
    project.load(lines(narrow | {"state": "OPEN", "labels": [], "body": None}))
    assert project.threads.get(1) == replace(before, title="New", state="open", closed_at=None, labels=(), body="")


def test_an_earlier_name_is_welcome_but_another_repository_overwrites_nothing(project):
    project.load(lines(record(1), record(2)))
    url = "https://github.com/other/name/issues/1"
    tally = project.load(lines(record(1, url=url, body="Same"), record(2, url=url, created_at="2020-01-01", body="No")))
    assert (tally.changed, tally.other_repository) == (1, "other/name")
    assert project.problems == [("line 2", "#2 of other/name is not the one stored here")]


@pytest.mark.parametrize(
    ("broken", "why"),
    [
        ('{"number": 2, "title": "cut sho', "not valid JSON"),
        ('{"number": 2, "labels": [', "not valid JSON"),
        ("{'number': 2}", "double quotes"),
        ("gh: HTTP 502", "expected an object"),
        pytest.param('{"a":[' * 50_000, "nested too deeply", id="deep"),
        ({"message": "API rate limit exceeded", "documentation_url": ""}, "an error from GitHub"),
        ({"id": 1, "issue_url": "", "body": ""}, "a comment on its own"),
        ({"number": 2, "title": "x"}, "--json number,title,createdAt"),
        ({"number": 2, "created_at": WHEN}, '"title" is missing'),
        (record(True), '"number"'),
        (record(2**31), '"number"'),
        (record(2, state="resolved"), '"state": should be open, closed or merged'),
        (record(2, created_at="01/02/2024"), "'01/02/2024', not a time"),
        (record(2, created_at="20240102"), "not a time"),
        (record(2, created_at="0001-01-01T00:00:00+05:00"), "not a time"),
        (record(2, event_data=[{"created_at": WHEN, "source": {"issue": {"number": 2**70}}}]), "source.issue.number"),
    ],
)
def test_a_broken_line_is_reported_with_its_number_and_the_rest_loads(project, broken, why):
    tally = project.load(lines(record(1), broken, record(3), record(4)))
    [(place, cause)] = project.problems
    assert (place, tally.skipped, project.threads.numbers()) == ("line 2", 1, [1, 3, 4])
    assert why in cause


@pytest.mark.parametrize(("form", "place"), [("one line", "line 1, record 2"), ("indented", "line 17")])
def test_a_broken_record_in_an_array_costs_only_itself(project, form, place):
    project.load(FORMS[form].replace('"number": 2,', '"number": 2'))
    assert [where for where, _ in project.problems] == [place]
    assert project.threads.numbers() == [1, 3]


@settings(max_examples=40)
@given(
    st.lists(st.dictionaries(st.text(), st.text() | st.integers() | st.lists(st.just({"a": None}))), max_size=4),
    st.sampled_from([None, 0, 2]),
    st.integers(1, 9),
)
def test_where_the_pieces_end_makes_no_difference(values, indent, size):
    text = json.dumps(values, indent=indent)
    pieces = (text[start : start + size] for start in range(0, len(text), size))
    assert [found.value for found in Scanner(pieces, pytest.fail)] == values


def test_what_precedes_damage_or_an_endless_record_is_kept(project, monkeypatch):
    packed = gzip.compress(lines(*map(record, range(1, 41))).encode(), compresslevel=0)
    assert project.load(packed[:-30]).stopped_early
    assert len(project.threads.numbers()) == 39
    monkeypatch.setattr(scanner, "MAX_RECORD_CHARACTERS", 1000)
    assert project.load(lines(record(50), record(51, body="x" * 2 * 10**6))).read == 1
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        zipped.writestr("issues.json", FORMS["lines"])
    assert project.load(archive.getvalue()).stopped_early
    for (_, cause), expected in zip(project.problems, ["cut short", "line 2: a record is longer", "zip"], strict=True):
        assert expected in cause


def test_an_import_resumes_and_reads_again_only_what_changed(project, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    def numbers_read(text):
        read.clear()
        project.load(text)
        return read

    read, original = [], importer.exported_thread
    monkeypatch.setattr(importer, "exported_thread", lambda v, name: read.append(v["number"]) or original(v, name))
    monkeypatch.setattr(importer, "BATCH_SIZE", 2)
    with pytest.raises(KeyboardInterrupt):
        project.load(FORMS["lines"], on_batch=interrupt)
    assert numbers_read(FORMS["lines"]) == [3]
    assert numbers_read(FORMS["gzip"]) == []
    assert numbers_read(lines(record(1, body="Edited"), RECORDS[0])) == [1, 1]
    assert project.threads.get(1).body == RECORDS[0]["body"]
    project.threads.delete(2)
    project.threads.save([issue(3, "Changed by a delivery")])
    assert numbers_read(FORMS["lines"]) == [2, 3]


def test_memory_does_not_grow_with_the_file(project, monkeypatch):
    def peak(records):
        one_line = json.dumps([record(n + 1, unused="x" * 50_000) for n in range(records)])
        packed = gzip.compress(one_line.replace('"number": 2,', '"number": 2').encode(), compresslevel=1)
        tracemalloc.start()
        try:
            assert project.load(packed).read == records - 1
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    monkeypatch.setattr(importer, "_BATCH_CHARACTERS", 500_000)
    small = peak(30)
    assert peak(150) < 1.5 * small


@pytest.mark.parametrize("key", ["type", "issueType"])
def test_an_issues_type_is_read(key):
    assert thread_from_json(record(1, **{key: {"id": 4, "name": "Feature"}}), "a/b").issue_type == "Feature"
    assert thread_from_json(record(1, **{key: None}), "a/b").issue_type is None


def test_a_hidden_comment_stays_hidden_until_a_source_says_otherwise():
    def view(**fields):
        return thread_from_json(record(1, comments=[{"id": 7, "createdAt": WHEN, **fields}]), "a/b")

    hidden = view().merged_with(view(isMinimized=True))
    assert (len(hidden.comments), hidden.visible_comments) == (1, ())
    assert hidden.merged_with(view()).visible_comments == ()
    assert len(hidden.merged_with(view(isMinimized=False)).visible_comments) == 1
