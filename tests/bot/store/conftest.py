from tests.index.store.conftest import database, url

__all__ = ["database", "url"]
