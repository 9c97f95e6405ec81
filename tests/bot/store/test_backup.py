import gzip
import io
from contextlib import closing

import pytest
import sqlalchemy as sa

from bot.store import backup
from bot.store.backup import BackupError, restore_backup, write_backup
from bot.store.migrate import NewerDatabase, open_database, open_in_folder, schema_of
from index.store.repositories import RepositoryStore
from index.store.tables import documents, repositories
from index.store.threads import ThreadStore
from tests.bot.store.later_release import become_a_later_release
from tests.support.every_table import all_rows, fill_tables
from tests.support.postgres import scratch_database
from tests.support.threads import MAINTAINER, issue, said


def restore(file, database):
    with file.open("rb") as stream:
        return restore_backup(stream, database, file.parent)


def test_a_backup_of_either_database_restores_into_both_with_every_value(database, tmp_path):
    store = RepositoryStore(database)
    fill_tables(database, store.add("example/full", github_id=2**40).id, shared=True)
    fill_tables(database, store.add("example/sparse").id, nulls=True)
    file = tmp_path / "backups" / "it's monday.db"
    file.parent.mkdir()
    assert write_backup(database.url, file) == (2, 2)
    assert file.stat().st_mode & 0o077 == 0
    written, saved = file.read_bytes(), all_rows(database)
    added_later = store.add("example/later")

    with (
        scratch_database() as url,
        closing(open_database(url)) as postgres,
        closing(open_in_folder(tmp_path / "new")) as sqlite,
    ):
        for target in (postgres, sqlite):
            assert restore(file, target) == (2, 2)
            assert all_rows(target) == saved
            with target.read() as connection:
                assert connection.scalar(sa.select(sa.func.count()).where(documents.c.profile.is_(None))) == 1
            newcomer = RepositoryStore(target).add("example/newcomer")
            assert newcomer.id > added_later.id  # whose mirror may still be on a machine
            fill_tables(target, newcomer.id)
            with pytest.raises(BackupError, match="in use"):
                restore(file, target)
    assert list(file.parent.iterdir()) == [file]
    assert file.read_bytes() == written


def test_a_backup_shows_one_moment_and_keeps_no_writer_waiting(database, tmp_path):
    threads = ThreadStore(database, RepositoryStore(database).add("example/project"))
    numbers = []

    def write_meanwhile(connection, *_):
        """Before each statement that the backup sends to the database."""
        if connection.engine is not database.engine and connection.engine.url == database.url:
            numbers.append(len(numbers) + 1)
            threads.save([issue(numbers[-1], "Busy", "", said(MAINTAINER, "Yes", 1))])

    sa.event.listen(sa.Engine, "before_cursor_execute", write_meanwhile)
    try:
        contents = write_backup(database.url, tmp_path / "backup.db")
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", write_meanwhile)
    with closing(open_database(f"sqlite:///{tmp_path}/backup.db")) as copy:
        rows = all_rows(copy)
        with copy.read() as connection:
            assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
    assert (
        len(rows["threads"]) == len(rows["comments"]) == rows["repositories"][0]["last_change"] == contents.threads > 0
    )


def test_a_later_release_backs_up_without_migrating_and_restores_the_older_backup(database, tmp_path, monkeypatch):
    RepositoryStore(database).add("example/project")
    with monkeypatch.context() as patch:
        become_a_later_release(database, tmp_path, patch, then="UPDATE repositories SET package = 'migrated'")
        write_backup(database.url, tmp_path / "old.db")
        with database.read() as connection:
            assert schema_of(connection) != "later"
        with closing(open_in_folder(tmp_path / "new")) as target:
            restore(tmp_path / "old.db", target)
            assert RepositoryStore(target).named("example/project").package == "migrated"
            write_backup(target.url, tmp_path / "new.db")
    with database.write() as connection:
        connection.execute(repositories.delete())
    with pytest.raises(NewerDatabase):
        restore(tmp_path / "new.db", database)


def test_a_database_that_was_never_used_is_not_passed_off_as_a_backup(url, tmp_path):
    with pytest.raises(BackupError, match="run this with the server's variables"):
        write_backup(url, tmp_path / "backup.db")
    assert list(tmp_path.iterdir()) == []


def test_a_bad_file_or_a_failure_midway_restores_nothing(workspace, tmp_path, monkeypatch):
    fill_tables(workspace.database, workspace.repositories.add("example/project").id)
    file = tmp_path / "backup.db"
    write_backup(workspace.database.url, file)
    with pytest.raises(BackupError, match="exists"):
        write_backup(workspace.database.url, file)
    sound = file.read_bytes()
    with closing(open_in_folder(tmp_path / "new")) as target:
        for bad in (
            b"",
            b"-- a dump\n" * 99,
            gzip.compress(sound),
            sound[: len(sound) // 2],
            sound[:-4096] + b"x" * 4096,
        ):
            with pytest.raises(BackupError, match=r"damaged|empty"):
                restore_backup(io.BytesIO(bad), target, tmp_path)
        monkeypatch.setattr(backup, "skip_ids", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            restore(file, target)
        assert not any(all_rows(target).values())
