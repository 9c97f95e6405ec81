import pytest

from bot.store.migrate import open_database
from index.store.engines import parse_url, url_in_folder


@pytest.fixture
def url(database_url, tmp_path):
    """Of an empty database of each kind, not yet opened."""
    return parse_url(database_url) if database_url else url_in_folder(tmp_path)


@pytest.fixture
def database(url):
    opened = open_database(url)
    yield opened
    opened.close()
