from dataclasses import replace
from datetime import timedelta, timezone

import pytest

from index.store.tables import deletions
from index.threads.model import Correction
from tests.support.every_table import all_rows
from tests.support.sample_project import report
from tests.support.threads import BYSTANDER, MAINTAINER, STALE_BOT, day, event, issue, pull, said

FIRST, SECOND = said(MAINTAINER, "Looking.", 2), replace(said(BYSTANDER, report(words="Me too"), 4), id=2**40)
THREAD = issue(
    7,
    "启动失败",
    report(),
    FIRST,
    SECOND,
    event("labeled", MAINTAINER, 3, name="bug"),
    event("closed", STALE_BOT, 5, name="not_planned"),
    event("reopened", BYSTANDER, 6),
    event("cross-referenced", MAINTAINER, 7, url="https://github.com/other/project/issues/1"),
    event("closed", MAINTAINER, 9, commit="abc1234", number=8),
    on=1,
    labels=("bug",),
    assignees=("maintainer",),
    milestone="1.1",
    locked=True,
    state_reason="completed",
)
FIX = pull(8, body="Fixes #7", on=7, merged=9, merge_commit="abc1234")


@pytest.fixture
def knowledge(workspace_on_each_database):
    workspace = workspace_on_each_database
    neighbour = workspace.knowledge(workspace.repositories.add("example/neighbour")).threads
    neighbour.save([issue(7, "Another repository's"), pull(9, body="Fixes #7")])
    knowledge = workspace.knowledge(workspace.repositories.add("example/project"))
    assert knowledge.threads.save([THREAD, FIX]) == [7, 8]
    yield knowledge
    assert neighbour.get(7).title == "Another repository's"


def test_every_read_shows_only_what_existed_at_its_moment(knowledge):
    threads = knowledge.threads
    assert list(threads.each([8, 99, 2**31, 2**70, -1, 7])) == [FIX, THREAD]
    assert threads.get(7, day(1) - timedelta(microseconds=1)) is None
    assert threads.get(7, day(2).astimezone(timezone(timedelta(hours=-8)))).comments == (FIRST,)
    assert [threads.get(7, day(n)).state for n in (1, 5, 6, 9)] == ["open", "closed", "open", "closed"]
    assert [threads.get(7, day(n)).labels for n in (2, 3)] == [(), ("bug",)]
    assert [threads.get(8, day(n)).merge_commit for n in (8, 9)] == [None, "abc1234"]
    assert list(threads.get_many([7, 8], day(6))) == [7]
    east = day(7).astimezone(timezone(timedelta(hours=8)))
    assert [threads.numbers("pull", until=when) for when in (east - timedelta(hours=1), east)] == [[], [8]]
    assert (threads.numbers(state="open"), threads.numbers(state="closed")) == ([], [7])

    by_login = replace(MAINTAINER, association="NONE")
    assert [by_login in knowledge.maintainers(day(n)) for n in (1, 2)] == [False, True]
    threads.save([issue(3, "Earlier", "", said(MAINTAINER, "Hello", 1)), issue(4, author=MAINTAINER, on=20)])
    assert by_login in knowledge.maintainers(day(1))

    wrong = Correction(7, "wrong", "#3", "reporter", False, day(4), 2**40)
    for _ in range(2):
        knowledge.corrections.add(wrong)
    assert [knowledge.corrections.about(7, day(n)) for n in (3, 4)] == [[], [wrong]]
    assert [knowledge.corrections.all(when) for when in (day(3), None)] == [[], [wrong]]


def test_the_newest_view_wins_in_whatever_order_views_arrive(knowledge):
    threads = knowledge.threads
    assert threads.save([THREAD, FIX]) == []
    edit = replace(FIRST, body="Found it.", updated_at=day(10))
    edited = replace(THREAD, body="Shorter", updated_at=day(10), comments=(edit,), events=())
    assert threads.save([edited, THREAD]) == [7]
    assert threads.save([THREAD]) == []
    assert threads.get(7) == replace(edited, comments=(edit, SECOND), events=THREAD.events)

    assert threads.pulls_closing(7) == [8]
    threads.save([replace(FIX, body="Fixes #6", updated_at=day(11))])
    assert (threads.pulls_closing(7), threads.pulls_closing(6)) == ([], [8])

    # A complete view drops the comments that it lacks, but not one that came while it was fetched.
    late = said(BYSTANDER, "Just now", 12)
    threads.save([replace(edited, comments=(late,), updated_at=day(12))])
    threads.save([replace(edited, updated_at=day(11))], complete=True)
    assert threads.get(7).comments == (edit, late)


def test_deleted_text_leaves_every_table_and_an_old_view_does_not_bring_it_back(knowledge):
    def deleted_on_github(comment_id):
        row = {"repository_id": knowledge.repository.id, "number": 7, "comment_id": comment_id}
        with knowledge.database.write() as connection:
            connection.execute(deletions.insert(), row)

    knowledge.update_index()
    read_at = knowledge.documents.thread_changes([7])
    being_indexed = knowledge.documents.get_many(knowledge.documents.digests([7]))
    assert (7, SECOND.id) in being_indexed
    deleted_on_github(SECOND.id)
    knowledge.threads.delete_comment(7, SECOND.id)
    knowledge.documents.save(list(being_indexed.values()), (), read_at, "an indexer that was midway")
    assert list(knowledge.documents.digests([7])) == [(7, 0)]
    assert knowledge.threads.save([THREAD]) == []
    assert "Me too" not in str(all_rows(knowledge.database))

    deleted_on_github(0)
    knowledge.threads.delete(7)
    assert knowledge.threads.save([THREAD]) == []
    left = str(all_rows(knowledge.database))
    assert [text for text in ("启动失败", "rope_theta", "Looking.", "not_planned") if text in left] == []
    assert knowledge.threads.get(8) == FIX
