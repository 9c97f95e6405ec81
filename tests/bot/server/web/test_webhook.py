"""What the webhook answers, and what it stores."""

import asyncio
import hashlib
import hmac
import json
from types import SimpleNamespace
from urllib.parse import urlencode

import httpx
import pytest
import sqlalchemy as sa
from pydantic import SecretStr

from bot.jobs.deliveries import DELIVERY_TASK
from bot.runtime.payloads import KNOWN_EVENTS
from bot.server.web.webhook import MAX_BYTES
from tests.support import sample_project
from tests.support.node import node_package

REPOSITORY = {"id": 1, "full_name": "acme/engine"}
ISSUE = {"number": 1, "title": "Crash", "created_at": "2026-01-01T00:00:00Z", "body": None, "user": None}
OPENED = json.dumps({"action": "opened", "repository": REPOSITORY, "issue": ISSUE}).encode()


def post(bot, body=OPENED, event="issues", guid="guid-1", **headers):
    signature = hmac.new(bot.github.app.webhook_secret.encode(), body, hashlib.sha256).hexdigest()
    usual = {"X-GitHub-Event": event, "X-GitHub-Delivery": guid, "X-Hub-Signature-256": f"sha256={signature}"}
    return bot.http.post("/webhook", content=body, headers=usual | headers)


def test_a_delivery_is_stored_once(bot):
    assert [post(bot).json()["status"] for _ in range(2)] == ["stored", "repeat"]
    assert [(job.task, job.number) for job in bot.service.jobs.in_state("queued")] == [(DELIVERY_TASK, 1)]


def test_githubs_own_example_signature_passes(bot):
    bot.workspace.settings.webhook_secret = SecretStr("It's a Secret to Everybody")
    signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert post(bot, b"Hello, World!", "ping", **{"X-Hub-Signature-256": signature}).status_code == 202


@pytest.mark.parametrize("signature", ["", "sha256=" + "0" * 64, "sha1=abc", b"sha256=\xe9"])
def test_a_bad_signature_is_refused(bot, signature):
    assert post(bot, **{"X-Hub-Signature-256": signature}).status_code == 401
    assert bot.service.jobs.counts() == {}


def test_without_a_secret_nothing_is_taken(bot):
    bot.workspace.settings.webhook_secret = None
    assert post(bot).status_code == 503
    assert bot.http.get("/healthz").status_code == 200


def test_a_form_encoded_delivery_is_read(bot):
    assert post(bot, urlencode({"payload": OPENED}).encode()).json() == {"status": "stored"}


def test_malformed_deliveries_are_refused(bot):
    changes = [
        {"issue": None},
        {"repository": None},
        {"issue": ISSUE | {"number": 2**40}},
        {"issue": ISSUE | {"created_at": "yesterday"}},
        {"repository": REPOSITORY | {"full_name": "../../app"}},
    ]
    bodies = [
        b"",
        b"{",
        b"[]",
        b"\xff",
        b"[" * 100_000,
        *(json.dumps(json.loads(OPENED) | c).encode() for c in changes),
    ]
    assert [post(bot, body).status_code for body in bodies] == [400] * len(bodies)
    assert post(bot, guid="").status_code == post(bot, event="issue_comment").status_code == 400
    assert bot.service.jobs.counts() == {}


def test_an_oversized_delivery_is_refused_whether_or_not_it_says_so(bot):
    assert post(bot, **{"Content-Length": str(MAX_BYTES + 1)}).status_code == 413
    headers = {"X-Hub-Signature-256": "sha256=" + "0" * 64}
    assert bot.http.post("/webhook", content=iter([b" " * (MAX_BYTES + 1)]), headers=headers).status_code == 413


def test_other_owners_and_other_events_are_not_stored(bot):
    assert post(bot, event="star").json() == {"status": "ignored"}
    bot.workspace.settings.allowed_owners = ("somebody-else",)
    assert post(bot).json() == {"status": "ignored"}
    assert bot.service.jobs.counts() == {}


def test_a_delivery_that_cannot_be_stored_is_refused_whole_and_may_come_again(bot):
    def fill_the_disk(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")

    database, large = bot.workspace.database, OPENED + b" " * 1_000_000
    sa.event.listen(database.engine, "checkout", fill_the_disk)
    assert post(bot, large).status_code == 503
    assert not bot.service.deliveries.has("guid-1") and bot.service.jobs.counts() == {}
    sa.event.remove(database.engine, "checkout", fill_the_disk)
    database.engine.dispose()
    assert post(bot, large).json() == {"status": "stored"}
    assert bot.service.jobs.counts() == {"queued": 1}


def test_every_published_example_is_taken_and_handled(bot, tracker):
    """Those about threads and code are readdressed to an installed repository, so that they are handled in full."""
    published = json.loads((node_package("@octokit/webhooks-examples") / "api.github.com" / "index.json").read_text())
    examples = [(kind["name"], each) for kind in published if kind["name"] in KNOWN_EVENTS for each in kind["examples"]]
    assert len(examples) > 100
    for count, (event, example) in enumerate(examples):
        if example.get("repository") and event != "repository":
            example["repository"] |= {"id": tracker.id, "full_name": sample_project.NAME}
            example["installation"] = {"id": tracker.installation.id}
            (example.get("issue") or example.get("pull_request") or {})["number"] = 100 + count
        assert post(bot, json.dumps(example).encode(), event, f"guid-{count}").status_code == 202, event
    bot.work()
    assert bot.service.jobs.counts() == {}
    assert len(bot.knowledge(tracker).threads.numbers("pull")) > 5


def test_a_burst_is_stored_once_and_in_order_while_another_writer_is_busy(bot):
    guids = [f"guid-{count // 2}" for count in range(20)]

    async def send_all():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(bot.http.app), base_url="http://127.0.0.1") as http:
            with bot.workspace.database.write():
                sent = [asyncio.create_task(post(SimpleNamespace(http=http, github=bot.github), guid=g)) for g in guids]
                assert not (await asyncio.wait(sent, timeout=0.1))[0]
            return [reply.json()["status"] for reply in await asyncio.gather(*sent)]

    assert asyncio.run(send_all()) == ["stored", "repeat"] * 10
    assert [job.delivery for job in bot.service.jobs.in_state("queued")] == guids[::2]
