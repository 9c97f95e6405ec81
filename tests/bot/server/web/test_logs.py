"""What a log line holds."""

import json
import logging

from bot.server.web.logs import JsonFormatter, TextFormatter
from tests.support.sample_project import report

TOKEN = "ghs_" + "a" * 36


def test_every_line_from_receipt_to_comment_names_the_delivery(github, bot, tracker, caplog):
    caplog.set_level(logging.INFO, "bot")
    caplog.handler.setFormatter(JsonFormatter())
    issue = tracker.open_issue("No start", report())
    guid = github.webhooks.deliveries[-1].guid
    bot.work()
    lines = [line for line in map(json.loads, caplog.text.splitlines()) if line.get("delivery") == guid]
    assert lines[0]["message"] == "issues delivery: stored"
    assert "post a comment" in lines[-1]["message"] and (lines[-1]["task"], lines[-1]["number"]) == (
        "send",
        issue.number,
    )


def test_a_crash_is_one_line_with_its_traceback_and_without_tokens(github, bot, tracker, caplog, monkeypatch):
    def broken(context, event):
        raise ValueError(f"cannot use {TOKEN}")

    monkeypatch.setattr("bot.runtime.repository.HANDLERS", [broken])
    caplog.set_level(logging.WARNING, "bot")
    caplog.handler.setFormatter(JsonFormatter())
    tracker.open_issue()
    bot.work(may_fail=True)
    line = json.loads(caplog.text)
    assert (line["level"], line["delivery"]) == ("warning", github.webhooks.deliveries[-1].guid)
    assert "in broken" in line["exception"] and TOKEN not in caplog.text


def test_a_terminal_gets_text():
    record = logging.makeLogRecord({"levelname": "INFO", "msg": f"heard of {TOKEN}", "delivery": "guid-1"})
    assert TextFormatter().format(record).endswith(" INFO    heard of [redacted] [delivery guid-1]")
