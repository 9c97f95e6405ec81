import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from bot.store.migrate import open_database, open_in_folder
from index.store.engines import DatabaseUnavailable, explained, parse_url, snapshot
from index.store.repositories import RepositoryStore, next_change
from index.store.tables import maintainers, repositories
from tests.support.postgres import scratch_database
from tests.support.server_process import free_port
from tests.support.threads import day

SECRET = "hunter2"


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgresql://bot:{secret}@{closed}/db", "cannot open the database at postgresql://127.0.0.1:"),
        (" postgres://bot:{secret}@{closed}/db\n", "refused"),
        ("postgresql://{closed}/db?password={secret}", "refused"),
        ("postgresql://bot@{closed}/db?sslpassword={secret}&sslmode=maybe", "sslmode"),
        ("postgresql://bot:a/b#{secret}?@{closed}/db", "refused"),
        ("postgresql://bot:a@{secret}@{closed}/db", "written as %40"),
        ("postgresql://bot:{secret}/db", "should look like"),
        ("host=127.0.0.1 password={secret}", "should look like"),
        ("mysql://bot:{secret}@{closed}/db", "mysql is not supported"),
        ("sqlite://", "must name a file"),
    ],
)
def test_a_url_that_fails_is_explained_without_its_password(url, message):
    with pytest.raises(DatabaseUnavailable, match=message) as refusal:
        open_database(url.format(secret=SECRET, closed=f"127.0.0.1:{free_port()}"))
    assert SECRET not in "".join(traceback.format_exception(refusal.value))


def test_a_postgresql_database_that_cannot_hold_chinese_is_refused():
    with scratch_database() as url:
        name = f"{sa.make_url(url).database}_latin"
        server = sa.create_engine(parse_url(url), isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
        with server.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {name} ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
            try:
                with pytest.raises(DatabaseUnavailable, match="encoding is LATIN1"):
                    open_database(parse_url(url).set(database=name))
            finally:
                connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


def test_sqlite_lives_in_any_folder_privately_and_in_wal_mode(tmp_path):
    folder = tmp_path / "100% my data? #1 显存"
    database = open_in_folder(folder)
    with database.read() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
    database.close()
    assert (folder / "fixtrail.db").stat().st_mode & 0o077 == 0


def test_a_file_that_is_no_database_is_named_and_kept(tmp_path):
    (tmp_path / "fixtrail.db").write_text("notes " * 100)
    with pytest.raises(DatabaseUnavailable, match=r"fixtrail\.db: file is not a database"):
        open_in_folder(tmp_path)
    assert (tmp_path / "fixtrail.db").read_text() == "notes " * 100


def test_any_text_can_be_written_and_searched_for_and_reaches_no_error(database):
    repository = RepositoryStore(database).add("example/project", package="a\0b\ud83d 显存😀")
    assert repository.package == "ab? 显存😀"
    assert RepositoryStore(database).find("no\0such/\udcff") is None
    rows = [{"repository_id": repository.id, "login": f"{SECRET}\0\ud83d{n}", "since": day(0)} for n in range(2)]
    with database.write() as connection:
        connection.execute(maintainers.insert(), rows)
        assert connection.scalar(sa.select(sa.func.max(maintainers.c.login))) == f"{SECRET}?1"
    with pytest.raises(DatabaseUnavailable) as error, explained(database.url, "write to"), database.write() as again:
        again.execute(maintainers.insert(), rows)
    assert SECRET not in str(error.value)


def test_writers_take_turns_while_a_snapshot_stands_still(database):
    repository = RepositoryStore(database).add("example/project")
    last_change = sa.select(repositories.c.last_change)

    def read_then_write(_):
        with database.write() as connection:
            connection.scalar(last_change)
            return next_change(connection, repository.id)

    with snapshot(database.engine) as earlier, ThreadPoolExecutor(4) as pool:
        assert earlier.scalar(last_change) == 0
        assert sorted(pool.map(read_then_write, range(20))) == list(range(1, 21))
        assert earlier.scalar(last_change) == 0
    with pytest.raises(ZeroDivisionError), database.write() as connection:
        next_change(connection, repository.id) / 0
    assert read_then_write(None) == 21
