"""The pages as a logged-in operator reaches them."""

import re

import pytest

from bot.server.pages.password import admin_password


class Visitor:
    def __init__(self, http, password):
        self.http, self.password = http, password

    def log_in(self, **form):
        return self.http.post("/login", data={"password": self.password} | form, follow_redirects=False)

    @property
    def token(self):
        return re.search(r'name="token" value="(\w+)"', self.http.get("/").text)[1]

    def submit(self, path, **form):
        return self.http.post(path, data={"token": self.token} | form)

    def read(self, path):
        """The text of a page that answers."""
        response = self.http.get(path)
        assert response.status_code == 200
        return " ".join(re.sub(r"<[^>]+>", "", response.text.partition("<main")[2]).split())


@pytest.fixture
def stranger(bot):
    return Visitor(bot.http, admin_password(bot.workspace.settings))


@pytest.fixture
def admin(stranger):
    stranger.log_in()
    return stranger
