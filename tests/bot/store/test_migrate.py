import multiprocessing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot.store.migrate import NewerDatabase, open_database, open_in_folder
from index.store.columns import metadata
from index.store.engines import DatabaseUnavailable, create_engine
from index.store.repositories import RepositoryStore
from tests.bot.store.later_release import become_a_later_release
from tests.support.every_table import all_rows, fill_tables


def test_the_migrations_make_the_tables_as_declared(database):
    with database.read() as connection:
        context = MigrationContext.configure(connection, opts={"compare_type": True})
        assert compare_metadata(context, metadata) == []
        for table in metadata.sorted_tables:  # Alembic compares no primary keys.
            key = sa.inspect(connection).get_pk_constraint(table.name)["constrained_columns"]
            assert key == [column.name for column in table.primary_key]


def _add_at_once(url, barrier, number):
    barrier.wait(60)
    RepositoryStore(open_database(url)).add(f"example/project-{number}")


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_commands_that_start_together_migrate_once(url):
    forking = multiprocessing.get_context("fork")
    barrier = forking.Barrier(4)
    commands = [forking.Process(target=_add_at_once, args=(url, barrier, n), daemon=True) for n in range(4)]
    for command in commands:
        command.start()
    for command in commands:
        command.join(120)
    assert [command.exitcode for command in commands] == [0] * 4
    database = open_database(url)
    assert len(RepositoryStore(database).all()) == 4
    database.close()


def test_an_upgrade_is_whole_or_nothing_and_the_older_release_then_keeps_away(database, tmp_path, monkeypatch):
    repository = RepositoryStore(database).add("example/project")
    fill_tables(database, repository.id)
    before = all_rows(database)

    with monkeypatch.context() as patch:
        become_a_later_release(database, tmp_path / "faulty", patch, then="DROP TABLE missing")
        with pytest.raises(DatabaseUnavailable, match="missing"):
            open_database(database.url)
    assert not any("VARCHAR" in str(c["type"]) for c in sa.inspect(database.engine).get_columns("repositories"))

    with monkeypatch.context() as patch:
        become_a_later_release(database, tmp_path / "sound", patch)
        upgraded = open_database(database.url)
    assert all_rows(upgraded) == before  # Rebuilding `repositories` on SQLite must not cascade.

    with pytest.raises(NewerDatabase, match="schema later, from a newer fixtrail"):
        open_database(database.url)
    assert all_rows(upgraded) == before
    RepositoryStore(upgraded).remove(repository.id)
    assert all_rows(upgraded)["threads"] == []  # Foreign keys are enforced again.
    upgraded.close()


def test_a_newer_sqlite_file_keeps_every_byte(tmp_path):
    file = tmp_path / "fixtrail.db"
    engine = create_engine(sa.make_url(f"sqlite:///{file}"))
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    engine.dispose()
    before = file.read_bytes()
    with pytest.raises(NewerDatabase):
        open_in_folder(tmp_path)
    assert file.read_bytes() == before
    assert list(tmp_path.iterdir()) == [file]
