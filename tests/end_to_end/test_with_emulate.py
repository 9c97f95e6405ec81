"""The real server against `emulate`, a GitHub that somebody else wrote."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import requests

from bot.github.app import EVENTS, PERMISSIONS
from bot.server.queue.jobs import UNFINISHED, JobQueue
from tests.support import sample_project
from tests.support.node import node_executable, node_package
from tests.support.server_process import ServerProcess, free_port
from tests.support.waiting import wait_until

OWNER, NAME = sample_project.NAME.split("/")
SECRET = "a-webhook-secret"


@contextmanager
def emulated_github(port, webhook_url):
    app = {"app_id": 1, "slug": "fixtrail", "name": "fixtrail", "permissions": PERMISSIONS, "events": EVENTS}
    app |= {"webhook_url": webhook_url, "webhook_secret": SECRET}
    app["installations"] = [{"installation_id": 100, "account": OWNER, "repository_selection": "all"}]
    users = [{"login": OWNER}, {"login": "reporter"}]
    seed = {
        "tokens": {"reporters-token": {"login": "reporter", "scopes": ["repo"]}},
        "github": {"users": users, "repos": [{"owner": OWNER, "name": NAME}], "apps": [app]},
    }
    options = json.dumps({"port": port, "baseUrl": f"http://127.0.0.1:{port}", "seed": seed})
    command = [node_executable(), Path(__file__).with_name("emulate.mjs"), node_package("emulate"), options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as node:
        yield json.loads(node.stdout.readline())


def test_a_new_issue_gets_one_comment_which_follows_an_edit(workspace_on_each_database, database_url, tmp_path):
    workspace, port = workspace_on_each_database, free_port()
    # `emulate` has neither git nor GraphQL, so the history comes as `fixtrail add` and `import` give it.
    sample_project.register(workspace, sample_project.build_history(tmp_path / "origin"))
    environment = {
        "FIXTRAIL_GITHUB_API_URL": f"http://127.0.0.1:{port}",
        "FIXTRAIL_APP_ID": "1",
        "FIXTRAIL_ALLOWED_OWNERS": OWNER,
        "FIXTRAIL_PRIVATE_KEY_FILE": str(tmp_path / "key.pem"),
        "FIXTRAIL_WEBHOOK_SECRET": SECRET,
        "FIXTRAIL_DATABASE_URL": database_url or "",
    }
    server = ServerProcess(environment, tmp_path / "server.log")
    reporter = requests.Session()
    reporter.headers["Authorization"] = "token reporters-token"
    issues = f"http://127.0.0.1:{port}/repos/{sample_project.NAME}/issues"

    def comments_once_idle(words):
        wait_until(lambda: words in reporter.get(f"{issues}/1/comments").text, what=words)
        wait_until(lambda: not any(job.number for job in JobQueue(workspace.database).in_state(*UNFINISHED)))
        return reporter.get(f"{issues}/1/comments").json()

    with emulated_github(port, f"{server.url}/webhook") as key:
        (tmp_path / "key.pem").write_text(key)
        with server:
            reporter.post(issues, json={"title": "No start", "body": sample_project.report("1.0.0")}).raise_for_status()
            [first] = comments_once_idle("tinyserve>=1.1.0")
            reporter.patch(f"{issues}/1", json={"body": sample_project.report("1.1.0")}).raise_for_status()
            [second] = comments_once_idle("site-packages")

    assert first["user"]["login"] == "fixtrail[bot]"
    assert all(words in first["body"] for words in ("**Fixed in tinyserve 1.1.0.**", "#7", "#8"))
    assert second["id"] == first["id"] and second["body"] != first["body"]
    assert SECRET not in server.log.read_text() and "Traceback" not in server.log.read_text()
