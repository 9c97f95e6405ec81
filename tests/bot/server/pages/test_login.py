"""Who gets in, and whose forms are believed."""

import stat
from datetime import timedelta

import pytest

from bot.server.pages import logins, routes
from bot.server.pages.logins import MAX_GUESSES, Guesses, Logins
from bot.server.pages.password import admin_password
from bot.server.pages.visits import COOKIE, is_own_path
from bot.settings.operator import OperatorSettings
from signatures.errors import FixtrailError


def test_without_the_login_no_page_answers_or_tells_what_exists(bot, stranger):
    bot.workspace.repositories.add("acme/secret")
    guarded = [route for module in routes._PAGES for route in module.router.routes]
    assert len(guarded) >= 8
    for route in guarded:
        for name in ("secret", "absent"):
            path = route.path.format(owner="acme", name=name, number=1)
            response = bot.http.request(*route.methods, path, follow_redirects=False)
            assert (response.status_code, response.headers["location"][:6], response.text) == (303, "/login", "")
    assert {bot.http.get(path).status_code for path in ("/docs", "/openapi.json", "/metrics", "/setup")} == {404}

    form = bot.http.get("/repositories/acme/secret/digest?week=2024-07-31")
    assert 'value="/repositories/acme/secret/digest?week=2024-07-31"' in form.text
    assert form.headers["content-security-policy"].startswith("default-src 'none'")
    assert stranger.log_in(password="a guess").status_code == 403
    assert stranger.log_in(next="//elsewhere.example").headers["location"] == "/"
    assert "acme/secret" in stranger.read("/")


def test_forms_from_elsewhere_are_refused_and_logging_out_ends_the_login(bot, admin):
    form, cookie = {"token": admin.token, "password": admin.password}, bot.http.cookies[COOKIE]
    bot.workspace.repositories.add("acme/engine")
    for path in ("/login", "/logout", "/jobs/retry", "/repositories/acme/engine/diagnose"):
        for headers in ({"Sec-Fetch-Site": "same-site"}, {"Origin": "http://testserver:81"}, {"Origin": "null"}):
            assert bot.http.post(path, data=form, headers=headers).status_code == 403
        assert path == "/logout" or bot.http.post(path, data={"token": "é"}).status_code == 403
    assert bot.http.post("/login", data={"password": "x" * 10_000}).status_code == 413
    assert (
        bot.http.post("/logout", data={"token": "an old tab's"}, headers={"Origin": "http://testserver"}).url.path
        == "/login"
    )
    assert bot.http.get("/", headers={"Cookie": f"{COOKIE}={cookie}"}).url.path == "/login"

    by_proxy = {"Origin": "https://fixtrail.example", "Sec-Fetch-Site": "same-origin"}
    set_cookie = bot.http.post("/login", data=form, headers=by_proxy, follow_redirects=False).headers["set-cookie"]
    assert {"HttpOnly", "SameSite=lax", "Secure"} <= set(set_cookie.split("; "))


def test_guessing_is_stopped_for_that_address_alone(stranger):
    assert {stranger.log_in(password="a guess").status_code for _ in range(MAX_GUESSES)} == {403}
    assert stranger.log_in().status_code == 429
    guesses = Guesses()
    assert [guesses.take("guesser") > 0 for _ in range(MAX_GUESSES + 1)] == [False] * MAX_GUESSES + [True]
    assert guesses.take("operator") == 0


def test_a_login_ends_with_its_time_or_its_password(workspace_on_each_database, monkeypatch):
    database = workspace_on_each_database.database
    cookie = Logins(database, "the first password").log_in(" the first password\n")
    assert Logins(database, "the first password").admits(cookie)
    second = Logins(database, "the second password")
    assert not second.admits(cookie)
    monkeypatch.setattr(logins, "LIFETIME", timedelta(0))
    assert not second.admits(second.log_in("the second password"))


def test_a_password_is_made_once_for_its_owners_eyes(tmp_path):
    settings = OperatorSettings()
    file = settings.home / "admin-password"
    assert admin_password(settings) == admin_password(settings) == file.read_text().strip()
    assert (stat.S_IMODE(file.stat().st_mode), list(settings.home.iterdir())) == (0o600, [file])
    assert admin_password(OperatorSettings(home=tmp_path / "other")) != admin_password(settings)
    file.write_bytes("\ufeffsaved by Notepad\r\n".encode())
    assert admin_password(settings) == "saved by Notepad"
    assert admin_password(OperatorSettings(admin_password="from a variable")) == "from a variable"
    file.write_text("\n")
    with pytest.raises(FixtrailError, match="fewer than 12 characters"):
        admin_password(settings)
    with pytest.raises(FixtrailError, match="FIXTRAIL_ADMIN_PASSWORD: should have at least 12"):
        OperatorSettings(admin_password="short")


@pytest.mark.parametrize("target", ["https://a.example", "//a.example", "/\\a.example", "/\t/a.example", ""])
def test_the_login_leads_nowhere_else(target):
    assert not is_own_path(target)
