"""Fixtures that tests of every package share."""

import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from bot.settings.operator import OperatorSettings
from bot.store import migrate
from bot.workspace import Workspace
from tests.support.postgres import SERVER_VARIABLE, scratch_database

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Thousands of tests are alive for the whole run, and each collection of garbage would walk them all."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def _migrated_once(tmp_path_factory):
    """A new data folder starts with a copy of one migrated database, since migrating takes longer than most tests."""
    with Workspace(OperatorSettings(home=tmp_path_factory.mktemp("migrated"), database_url=None)) as first:
        template = first.database.url.database
    open_database = migrate.open_database

    def open_copy(url):
        file = Path(getattr(url, "database", None) or "/")
        if file.name == Path(template).name and file.parent.is_dir() and not any(file.parent.glob("*.db*")):
            shutil.copy(template, file)
        return open_database(url)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(migrate, "open_database", open_copy)
        yield


@pytest.fixture(autouse=True)
def _own_environment(tmp_path, monkeypatch):
    """No test sees the developer's data, credentials or GitHub, and only those that ask load a model."""
    for name in [name for name in os.environ if name.startswith("FIXTRAIL_") and name != SERVER_VARIABLE]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("GITHUB_TOKEN", raising=False)
    monkeypatch.setenv("FIXTRAIL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FIXTRAIL_MODEL", "none")
    monkeypatch.setenv("FIXTRAIL_PACKAGE_INDEX", "none")
    monkeypatch.setenv("FIXTRAIL_WRITE_GAP_SECONDS", "0")
    monkeypatch.setenv("FIXTRAIL_DOUBT_SECONDS", "0.0003")
    monkeypatch.setenv("FIXTRAIL_GITHUB_API_URL", "http://127.0.0.1:9")


@pytest.fixture
def workspace():
    with Workspace(OperatorSettings()) as opened:
        yield opened


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """Runs a test on both databases. None stands for the SQLite file in the data folder."""
    if request.param == "sqlite":
        yield None
    else:
        with scratch_database() as url:
            yield url


@pytest.fixture
def workspace_on_each_database(database_url):
    with Workspace(OperatorSettings(database_url=database_url)) as opened:
        yield opened


@pytest.fixture(autouse=True)
def _no_check_fails(request, caplog):
    """A diagnosis survives a bug in a check, which would hide it from the tests."""
    yield
    failed = [record.exc_text for record in caplog.get_records("call") if record.name == "bot.diagnosis.diagnose"]
    assert bool(failed) == ("expects_failing_check" in request.keywords), failed
