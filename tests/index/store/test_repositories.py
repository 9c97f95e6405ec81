import pytest

from index.store.repositories import RepositoryStore, UnknownRepository, check_name
from index.store.threads import ThreadStore
from signatures.errors import FixtrailError
from tests.support.every_table import all_rows, fill_tables
from tests.support.threads import issue


def test_a_repository_keeps_its_id_through_changes_and_renames(database):
    store = RepositoryStore(database)
    first = store.add("Example/Engine", git="/code", package="engine")
    again = store.add("example/engine", github_id=2**40)
    assert (again.id, again.git, again.package) == (first.id, "/code", "engine")
    store.rename(first.id, "example/motor")
    assert store.by_github_id(2**40) == store.named("EXAMPLE/Motor") == store.by_id(first.id)
    with pytest.raises(UnknownRepository, match="did you mean example/motor"):
        store.named("example/moter")
    with pytest.raises(FixtrailError, match="already registered"):
        store.rename(store.add("example/other").id, "Example/Motor")


def test_removing_a_repository_leaves_no_row_of_it_and_every_row_of_another(database):
    store = RepositoryStore(database)
    fill_tables(database, store.add("example/kept").id)
    before = all_rows(database)
    removed = store.add("example/removed")
    fill_tables(database, removed.id)
    store.remove(removed.id)
    assert all_rows(database) == before
    with pytest.raises(UnknownRepository):
        ThreadStore(database, removed).save([issue(1)])
    assert store.add("example/removed").id > removed.id


@pytest.mark.parametrize("name", ["engine", "a/b/c", "a/..", "-a/b", "a/b c", "a/b\n", "https://github.com/a/b", ""])
def test_other_names_are_refused(name):
    with pytest.raises(FixtrailError, match="OWNER/NAME"):
        check_name(name)
