"""Each thing that can be wrong is found, and comes with a way to mend it."""

import json
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from typer.testing import CliRunner

from bot.cli.doctor import machine
from bot.cli.doctor.checks import run_checks
from bot.cli.main import app
from bot.stored_settings import store_settings
from bot.sync.progress import Progress, save_progress
from index.search import embedder


@pytest.fixture(autouse=True)
def remote(_own_environment, github, monkeypatch):
    """A healthy server."""
    for name, value in github.environment().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(machine, "LOW_SPACE_BYTES", 0)
    github.webhooks.url = "https://fixtrail.example.org/webhook"
    github.webhooks.receiver = lambda _: 202
    return github.create_repository()


@pytest.fixture
def key_file(github):
    return Path(github.environment()["FIXTRAIL_PRIVATE_KEY_FILE"])


def complaints():
    found = [finding for finding in run_checks() if finding.status != "ok"]
    assert all(finding.mend for finding in found)
    return "\n".join(f"{each.status} {each.check}: {each.detail} {each.mend}" for each in found)


def test_a_healthy_server_passes_every_check(github):
    result = CliRunner().invoke(app, ["doctor", "--json"])
    found = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.exit_code == 0
    assert {each["status"] for each in found} == {"ok"}
    assert {"credentials", "permissions", "webhook", "database", "model", "git"} < {each["check"] for each in found}
    assert {request.method for request in github.requests} == {"GET"}
    assert github.app.webhook_secret not in result.stdout


def test_a_problem_fails_the_command_and_the_other_checks_still_run(monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = CliRunner().invoke(app, ["doctor"])
    assert result.exit_code == 1
    assert "To mend: Install git" in result.stdout
    assert "Installed for acme." in result.stdout
    assert result.stdout.endswith("1 problem.\n")


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"APP_ID": "", "PRIVATE_KEY_FILE": ""}, "problem credentials: No GitHub App is set up"),
        ({"APP_ID": ""}, "FIXTRAIL_APP_ID is not"),
        ({"APP_ID": "1"}, "must belong to one App"),
        ({"PRIVATE_KEY_FILE": "missing.pem"}, "private key at missing.pem: No such file"),
        ({"PRIVATE_KEY_FILE": __file__}, "not an RSA key"),
        ({"WEBHOOK_SECRET": ""}, "problem webhook: This server has no webhook secret"),
        ({"WORKERS": "many"}, "problem settings: FIXTRAIL_WORKERS"),
        ({"HOME": f"{__file__}/home"}, "problem folder: Cannot write"),
        ({"DATABASE_URL": "mysql://localhost/fixtrail"}, "problem database: Mysql is not supported"),
        ({"ALLOWED_OWNERS": "others"}, "warning installation: acme installed the App, and is ignored"),
    ],
)
def test_wrong_variables(monkeypatch, variables, expected):
    for name, value in variables.items():
        monkeypatch.setenv(f"FIXTRAIL_{name}", value)
    assert expected in complaints()


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (lambda it: it.github.app.permissions.update(issues="read"), "The App lacks write access to issues"),
        (lambda it: it.github.app.permissions.update(contents="write"), "no use for write access to contents"),
        (lambda it: it.github.app.events.remove("release"), "problem events: The App is not subscribed to release"),
        (lambda it: it.installation.permissions.pop("pull_requests"), "not granted read access to pull requests"),
        (lambda it: it.installation.suspend(), "acme suspended the App"),
        (lambda it: it.installation.delete(), "/apps/fixtrail/installations/new"),
        (lambda it: setattr(it.github.webhooks, "url", None), "The App has no webhook"),
        (lambda it: setattr(it.github.webhooks, "url", "https://example.org"), "does not end in /webhook"),
        (lambda it: setattr(it.github.app, "webhook_secret", ""), "GitHub has no webhook secret"),
        (lambda it: it.github.clock.advance(days=4), "the webhook is untested"),
        (lambda it: it.github.faults.fail(path="/app$", status=503, times=3), "Check this machine's network"),
        (lambda it: it.github.faults.secondary_limit(path="hook"), "Some checks were not made"),
        (lambda it: it.github.faults.fail(status=401, message="'Issued at' claim ('iat')"), "this machine's clock"),
    ],
)
def test_what_is_wrong_on_github(remote, damage, expected):
    damage(remote)
    assert expected in complaints()


@pytest.mark.parametrize(
    ("status", "mend"), [(401, "same secret"), (404, "webhook's URL"), (413, "25 MB"), (0, "fixtrail serve")]
)
def test_failing_deliveries_are_explained_until_one_arrives(github, remote, status, mend):
    github.webhooks.receiver = lambda _: status
    remote.open_issue()
    assert mend in complaints()
    github.webhooks.receiver = lambda _: 202
    remote.open_issue()
    assert complaints() == ""


def test_the_key_of_another_app(key_file):
    other = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    layout = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    key_file.write_bytes(other.private_bytes(*layout))
    assert "must belong to one App" in complaints()


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-8", "\\n")])
def test_a_key_works_as_people_save_it(github, key_file, encoding, line_end):
    key_file.write_bytes(github.app.private_key.replace("\n", line_end).encode(encoding))
    assert complaints() == ""


def test_a_key_that_is_not_utf_8(github, key_file):
    key_file.write_bytes(github.app.private_key.encode("utf-16"))
    assert "is not UTF-8" in complaints()


def test_a_key_that_others_can_read(key_file):
    key_file.chmod(0o644)
    assert f"chmod 600 {key_file}" in complaints()


def test_a_key_in_place_of_its_path_is_not_printed(github, monkeypatch):
    monkeypatch.setenv("FIXTRAIL_PRIVATE_KEY_FILE", github.app.private_key)
    assert "holds the key itself" in complaints()
    assert github.app.private_key.split("\n")[1] not in complaints()


def test_a_model_that_does_not_load_is_only_a_warning(monkeypatch):
    def fail(name):
        raise OSError(f"{name} is not cached")

    monkeypatch.setenv("FIXTRAIL_MODEL", "example/model")
    monkeypatch.setattr(embedder, "_load_model", fail)
    assert complaints().startswith("warning model: Cannot load example/model")


def test_repositories_that_need_attention(github, workspace, tmp_path):
    add = workspace.repositories.add
    save_progress(workspace.database, add("acme/loading"), Progress(issues_read=25, issues_total=1200))
    store_settings(workspace, add("acme/mistyped"), b"mode: shdow")
    add("acme/moved", git=str(tmp_path / "gone"))
    add("acme/unfetched", git=f"{github.url}/acme/unfetched.git")
    loading, mistyped, moved, unfetched = complaints().splitlines()
    assert "25 of 1,200 threads read. Run `fixtrail sync acme/loading`" in loading
    assert "fixtrail.yml" in mistyped
    assert moved.startswith("problem repository: acme/moved")
    assert "not been fetched" in unfetched
