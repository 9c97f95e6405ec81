"""Attached logs: which links count, and what is refused."""

import pytest

from bot.github.attachments import MAX_BYTES, attached_logs, read_attachment
from bot.github.errors import Unavailable
from bot.settings.operator import OperatorSettings


@pytest.fixture
def settings(github):
    return OperatorSettings(github_api_url=github.url)


def test_only_logs_attached_on_github_count(github, settings):
    log, picture = github.attach("run 1.log", ""), github.attach("shot.png", "")
    elsewhere = "https://example.org/user-attachments/files/1/run.log"
    assert attached_logs(f"[a]({log}) [again]({log}) ![b]({picture}) {elsewhere}", settings) == [log]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_log_is_read_as_it_was_saved_and_without_a_token(github, settings, encoding):
    assert read_attachment(github.attach("a.log", "错误: boom".encode(encoding)), settings) == "错误: boom"
    assert not any("authorization" in request.headers for request in github.requests)


def test_a_long_log_keeps_both_ends(github, settings):
    text = read_attachment(github.attach("a.log", "start\n" + "noise\n" * 200_000 + "end"), settings)
    assert text.startswith("start") and text.endswith("end") and len(text) < 300_000


@pytest.mark.parametrize("content", [b"x" * (MAX_BYTES + 1), b"PK\3\4\0\0"], ids=["too large", "binary"])
def test_what_is_no_log_is_passed_over(github, settings, content):
    assert read_attachment(github.attach("a.log", content), settings) is None


def test_a_redirect_is_followed_only_to_an_allowed_host(github, settings):
    link = github.attach("a.log", "text")
    storage = f"{github.url.replace('127.0.0.1', 'localhost')}/attachment-storage/{max(github.attachments)}"
    github.faults.redirect("GET", "user-attachments", to=storage, status=302, times=2)
    assert read_attachment(link, settings) is None
    assert github.requests_to(path="attachment-storage") == []
    assert read_attachment(link, OperatorSettings(github_api_url=github.url, allowed_hosts="localhost")) == "text"


def test_a_server_error_is_worth_another_try(github, settings):
    github.faults.fail("GET", "user-attachments")
    with pytest.raises(Unavailable):
        read_attachment(github.attach("a.log", "text"), settings)
