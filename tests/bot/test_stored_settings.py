"""Which settings are in force."""

import pytest

from bot.settings.operator import InvalidOperatorSettings, OperatorSettings
from bot.stored_settings import settings_for, store_settings


@pytest.fixture
def repository(workspace):
    return workspace.repositories.add("acme/engine", wheels="/srv/wheels")


def test_the_last_good_settings_outlast_a_mistake(workspace, repository):
    store_settings(workspace, repository, b"diagnosis: {confidence: 0.95}")
    assert "line 1: mode" in store_settings(workspace, repository, b"mode: loud").mistake
    assert settings_for(workspace, repository).diagnosis.confidence == 0.95
    assert store_settings(workspace, repository, b"").mistake is None
    assert settings_for(workspace, repository).diagnosis.confidence != 0.95


def test_a_file_that_was_never_valid_means_shadow_mode(workspace, repository):
    assert settings_for(workspace, repository).mode == "live"
    store_settings(workspace, repository, b"mode: shadow\ntypo: 1")
    assert settings_for(workspace, repository).mode == "shadow"


def test_the_file_overrides_the_operators_default_mode(workspace, repository):
    workspace.settings.default_mode = "shadow"
    assert settings_for(workspace, repository).mode == "shadow"
    store_settings(workspace, repository, b"mode: live")
    assert settings_for(workspace, repository).mode == "live"


def test_wheels_are_taken_only_from_an_allowed_host(workspace, repository):
    file = b"package: engine\nwheels: http://127.0.0.1:9/simple"
    assert "line 2: wheels: the server may not reach 127.0.0.1" in store_settings(workspace, repository, file).mistake
    store_settings(workspace, repository, b"package: engine")
    assert workspace.repositories.named("acme/engine").wheels == "/srv/wheels"
    workspace.settings.allowed_hosts = ("127.0.0.1",)
    store_settings(workspace, repository, file)
    changed = workspace.repositories.named("acme/engine")
    assert (changed.package, changed.wheels) == ("engine", "http://127.0.0.1:9/simple")


def test_the_operators_lists_are_read_from_the_environment(monkeypatch):
    monkeypatch.setenv("FIXTRAIL_ALLOWED_OWNERS", "Acme, other")
    monkeypatch.setenv("FIXTRAIL_ALLOWED_HOSTS", "*.example.org")
    settings = OperatorSettings()
    assert settings.allows_owner("ACME") and not settings.allows_owner("acme2")
    assert settings.allows_host("wheels.example.org") and not settings.allows_host("notexample.org")


@pytest.mark.parametrize(
    ("api", "site"),
    [("https://api.github.com/", "https://github.com"), ("https://git.example.org/api/v3", "https://git.example.org")],
)
def test_the_site_follows_from_the_api(api, site):
    assert OperatorSettings(github_api_url=api).github_url == site


def test_a_bad_variable_is_named_but_not_shown(monkeypatch):
    monkeypatch.setenv("FIXTRAIL_GITHUB_API_URL", "https://user:hunter2@example.org")
    with pytest.raises(InvalidOperatorSettings, match="FIXTRAIL_GITHUB_API_URL") as error:
        OperatorSettings()
    assert "hunter2" not in str(error.value)
