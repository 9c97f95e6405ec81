"""What the receiver passes on to the main process, and back."""

import pytest
from fastapi import FastAPI, Request, Response
from fastapi.testclient import TestClient

from bot.server.web.forwarding import behind_receiver
from bot.server.web.receiver import receiver_app
from bot.server.web.serving import address_of, listen, serving

main = FastAPI()


@main.api_route("/echo/{rest:path}", methods=["GET", "POST", "HEAD"])
async def echo(request: Request, response: Response):
    response.set_cookie("one", "1")
    response.set_cookie("two", "2")
    about = {"url": str(request.url), "client": request.client.host, "server": request.scope["server"]}
    return about | {"body": (await request.body()).decode(), "cookies": request.cookies}


@main.get("/metrics")
def metrics(request: Request):
    return Response("from_main 1\n", 200 if "authorization" in request.headers else 401, media_type="text/plain")


@pytest.fixture(scope="module")
def main_address():
    with listen("127.0.0.1", 0) as listener, serving(behind_receiver(main), listener, is_public=False):
        yield address_of(listener)


def visitor(workspace, main_address):
    app = receiver_app(workspace.settings, workspace.database, main_address)
    return TestClient(app, base_url="https://bot.example.org", client=("192.0.2.7", 4000))


def test_a_request_arrives_as_it_was_sent_and_cannot_claim_another_origin(workspace, main_address):
    forged = {"X-Fixtrail-Origin": '{"client": ["127.0.0.1", 1]}', "X-Forwarded-For": "127.0.0.1"}
    browser = visitor(workspace, main_address)
    assert browser.post("/echo/a?b=%26", content="héllo", headers=forged).json() == {
        "url": "https://bot.example.org/echo/a?b=%26",
        "client": "192.0.2.7",
        "server": ["bot.example.org", 443],
        "body": "héllo",
        "cookies": {},
    }
    assert browser.get("/echo/").json()["cookies"] == {"one": "1", "two": "2"}
    browser.cookies.clear()
    assert browser.post("/echo/", content=iter([b"in ", b"pieces"])).json()["body"] == "in pieces"
    assert (browser.head("/echo/").status_code, browser.get("/other").status_code) == (200, 404)


def test_the_receivers_figures_join_the_metrics_only_for_those_let_in(workspace, main_address):
    prometheus = visitor(workspace, main_address)
    assert prometheus.post("/webhook").status_code == 503
    text = prometheus.get("/metrics", headers={"Authorization": "Bearer token"}).text
    assert text.startswith("from_main 1\n") and 'fixtrail_webhook_seconds_count{status="503"} 1.0' in text
    assert "fixtrail" not in prometheus.get("/metrics").text


def test_without_the_main_process_it_is_not_alive(workspace):
    with listen("127.0.0.1", 0) as listener:
        address = address_of(listener)
    assert visitor(workspace, address).get("/healthz").status_code == 503
