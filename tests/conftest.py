"""Fixtures that tests of every package share."""

import os

import pytest
from hypothesis import settings

from bot.settings.operator import OperatorSettings
from bot.workspace import Workspace
from tests.support.postgres import SERVER_VARIABLE, scratch_database

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
