"""The manifest flow, page by page."""

import html
import re
import stat
from urllib.parse import urlsplit

import pytest
import requests
from fastapi import FastAPI
from fastapi.testclient import TestClient

from bot.github.credentials import configured_app
from bot.server.setup import flow
from bot.server.setup.flow import Setup
from bot.server.setup.manifest import Choices, manifest_for
from bot.server.setup.routes import setup_routes
from bot.settings.app_files import StoredAppError
from bot.settings.operator import PUBLIC_API_URL, OperatorSettings

ANSWERS = {"address": "https://fixtrail.example.org", "organization": "acme", "mode": "shadow"}


class Operator:
    """Does what a browser would."""

    def __init__(self, github):
        self.registered = []
        self.settings = OperatorSettings(github_api_url=github.url)
        self.setup = Setup(self.settings, lambda: self.registered.append(configured_app(self.settings).login))
        app = FastAPI()
        app.include_router(setup_routes(self.setup))
        self.browser = TestClient(app, base_url="http://localhost:8000")

    def answer(self, **changes):
        return self.browser.post(self.setup.link(), data=ANSWERS | changes)

    def visit_github(self, **changes):
        """Returns where GitHub sends the browser next."""
        page = self.answer(**changes).text
        action, manifest = (html.unescape(re.search(f'{name}="(.*?)"', page)[1]) for name in ("action", "value"))
        return requests.post(action, data={"manifest": manifest}, allow_redirects=False).headers["Location"]


@pytest.fixture
def operator(github):
    return Operator(github)


def test_the_app_is_registered_with_the_fewest_permissions_and_works_at_once(github, operator):
    done = operator.browser.get(operator.visit_github())
    assert operator.registered == ["fixtrail-acme[bot]"]
    assert f"{github.url}/apps/fixtrail-acme/installations/new" in done.text
    assert github.app.permissions == {
        "issues": "write",
        "pull_requests": "read",
        "contents": "read",
        "metadata": "read",
    }
    assert (github.app.owner, github.webhooks.url) == ("acme", "https://fixtrail.example.org/webhook")
    assert operator.settings.default_mode == "shadow"
    assert github.app.webhook_secret not in done.text and "PRIVATE KEY" not in done.text


def test_the_secrets_are_the_owners_alone_and_serve_the_next_start(github, operator):
    operator.browser.get(operator.visit_github())
    folder = operator.settings.home / "app"
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())}
    assert modes == {"app": 0o700, "private-key.pem": 0o600, "settings.json": 0o600}
    restarted = OperatorSettings()
    assert configured_app(restarted).login == "fixtrail-acme[bot]"
    assert (restarted.webhook_secret.get_secret_value(), restarted.default_mode) == (
        github.app.webhook_secret,
        "shadow",
    )


def test_variables_change_the_mode_or_name_another_app(operator, monkeypatch):
    operator.browser.get(operator.visit_github())
    monkeypatch.setenv("FIXTRAIL_DEFAULT_MODE", "live")
    assert (OperatorSettings().default_mode, OperatorSettings().app_id) == ("live", "4242")
    monkeypatch.setenv("FIXTRAIL_APP_ID", "7")
    assert (OperatorSettings().app_id, OperatorSettings().webhook_secret) == ("7", None)


@pytest.mark.parametrize("damage", ["{", "[]", "{}", '{"app_id": "", "webhook_secret": "", "github_api_url": ""}'])
def test_a_damaged_file_is_named(operator, damage):
    operator.browser.get(operator.visit_github())
    (operator.settings.home / "app" / "settings.json").write_text(damage)
    with pytest.raises(StoredAppError, match=r"settings\.json is damaged"):
        OperatorSettings()


def test_the_link_works_once_and_the_last_page_can_be_reloaded(operator):
    first, second = operator.visit_github(), operator.visit_github()
    assert [operator.browser.get(url).status_code for url in (first, first, second)] == [200, 200, 403]
    assert operator.browser.get(operator.setup.link()).status_code == operator.answer().status_code == 403
    assert len(operator.registered) == 1


@pytest.mark.parametrize("token", ["", "guess", "猜"])
def test_nothing_happens_without_the_token_or_the_state(github, operator, token):
    code = urlsplit(operator.visit_github()).query.partition("&")[0]
    replies = [
        operator.browser.get(f"/setup?token={token}"),
        operator.browser.post(f"/setup?token={token}", data=ANSWERS),
        operator.browser.get(f"/setup/done?{code}&state={token}"),
    ]
    assert [reply.status_code for reply in replies] == [403] * 3
    assert not any(operator.setup.link() in reply.text for reply in replies)
    assert github.requests_to(path="conversions") == []


def test_an_expired_code_offers_a_new_start(github, operator):
    back = operator.visit_github()
    github.app.manifests.clear()
    assert operator.setup.link() in operator.browser.get(back).text
    assert operator.browser.get(operator.visit_github(organization="")).status_code == 200


def test_neither_an_outage_nor_a_full_disk_loses_the_key(github, operator, monkeypatch):
    def full_disk(*_):
        raise StoredAppError("cannot write: No space left on device")

    back = operator.visit_github()
    github.faults.fail("POST", "conversions")
    assert "Reload this page" in operator.browser.get(back).text
    with monkeypatch.context() as patched:
        patched.setattr(flow, "store_app", full_disk)
        assert "No space left" in operator.browser.get(back).text
    assert operator.browser.get(back).status_code == 200
    assert len(operator.registered) == 1


def test_an_unwritable_folder_is_found_before_github_is_asked(operator):
    operator.settings.home.write_text("a file in the folder's place")
    assert "nowhere to keep" in operator.answer().text


def test_a_mistake_keeps_what_was_typed_as_text(operator):
    page = operator.answer(address='"><script>alert(1)</script>', organization="two words", mode="loud")
    assert (page.status_code, page.text.count('role="alert"')) == (422, 3)
    assert "<script>" not in page.text and 'value="two words"' in page.text


def test_behind_a_proxy_github_sends_the_browser_back_by_https(operator):
    assert operator.visit_github().startswith("http://localhost:8000/setup/done?")
    operator.browser.base_url = "http://fixtrail.example.org"
    assert operator.visit_github().startswith("https://fixtrail.example.org/setup/done?")


@pytest.mark.parametrize(
    "address",
    [
        *("bot.example.org", " https://bot.example.org/ ", "https://bot.example.org/webhook"),
        *("bot.example.org/setup/", "https://bot.example.org/setup?token=secret"),
    ],
)
@pytest.mark.parametrize("organization", ["acme", "@acme", "https://github.com/acme/"])
def test_answers_are_taken_as_people_type_them(address, organization):
    assert Choices.as_typed(address, organization, "live") == Choices("https://bot.example.org", "acme", "live")


@pytest.mark.parametrize("address", ["localhost:8000", "http://127.0.0.1", "http://[::1]", "192.168.1.5", "lab.local"])
def test_only_an_enterprise_server_can_reach_a_private_address(address):
    choices = Choices.as_typed(address, "", "live")
    assert "cannot reach" in choices.mistakes(OperatorSettings(github_api_url=PUBLIC_API_URL))["address"]
    assert choices.mistakes(OperatorSettings(github_api_url="https://git.example.org/api/v3")) == {}


def test_an_owner_that_the_server_would_ignore_is_refused():
    assert "organization" in Choices(**ANSWERS).mistakes(OperatorSettings(allowed_owners="others"))


def test_the_app_is_private_and_its_name_fits():
    manifest = manifest_for(Choices("https://example.org", "a" * 39, "live"), "")
    assert (manifest["public"], len(manifest["name"])) == (False, 34)


@pytest.mark.parametrize(
    "typed",
    [
        "acme",
        "@acme",
        "/acme",
        "/orgs/acme",
        "acme/engine",
        "github.com/acme/engine/",
        "https://github.com/orgs/acme/people",
    ],
)
def test_the_organization_is_read_from_whatever_names_it(typed):
    assert Choices.as_typed("", typed, "live").organization == "acme"


def test_starting_again_keeps_the_choices(operator):
    operator.answer()
    page = operator.browser.get(operator.setup.link()).text
    assert 'value="shadow" checked' in page and 'value="acme"' in page
