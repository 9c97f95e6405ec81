import pytest

from index.store.database import Database
from index.store.engines import parse_url, url_in_folder


@pytest.fixture
def url(database_url, tmp_path):
    """Of an empty database of each kind, not yet opened."""
    return parse_url(database_url) if database_url else url_in_folder(tmp_path)


@pytest.fixture
def database(url):
    opened = Database(url)
    yield opened
    opened.close()
