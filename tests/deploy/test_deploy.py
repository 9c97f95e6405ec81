"""What can be known of the deployment files without a Docker engine or a running systemd."""

import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml

from bot.settings.operator import OperatorSettings

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()


def test_the_build_sees_exactly_what_it_copies():
    copies = re.findall(r"^COPY (?!--from)(.+) \S+$", DOCKERFILE, re.MULTILINE)
    copied = {source for line in copies for source in line.split()}
    assert copied == set(re.findall(r"^!(.+)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    assert [source for source in copied if not (ROOT / source).exists()] == []


def test_every_variable_that_the_files_name_is_a_setting():
    files = [*filter(Path.is_file, DEPLOY.rglob("*")), ROOT / "docs/deploying.md"]
    text = "".join(file.read_text() for file in files if file.name != ".env")
    named = {name.lower() for name in re.findall(r"FIXTRAIL_(\w+)", text)}
    assert "database_url" in named
    assert named <= OperatorSettings.model_fields.keys()


def test_compose_publishes_only_on_loopback_and_asks_for_what_the_example_offers():
    text = (DEPLOY / "compose.yaml").read_text()
    services = yaml.safe_load(text)["services"]
    assert [port for service in services.values() for port in service.get("ports", [])] == ["127.0.0.1:8000:8000"]
    offered = re.findall(r"^(\w+)=$", (DEPLOY / ".env.example").read_text(), re.MULTILINE)
    assert set(re.findall(r"\$\{(\w+):\?", text)) == set(offered)


def test_compose_trusts_forwarded_headers_from_its_gateway_alone():
    compose = yaml.safe_load((DEPLOY / "compose.yaml").read_text())
    [network] = compose["services"]["fixtrail"]["networks"]
    [addresses] = compose["networks"][network]["ipam"]["config"]
    assert compose["services"]["fixtrail"]["environment"]["FORWARDED_ALLOW_IPS"] == addresses["gateway"]
    assert compose["services"]["postgres"]["networks"] == [network]


@pytest.mark.parametrize(("status", "exit_code"), [(200, 0), (503, 1)])
def test_the_health_check_follows_the_servers_answer(status, exit_code):
    class Health(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(status if self.path == "/healthz" else 404)
            self.end_headers()

    _, *arguments = yaml.safe_load(re.search(r"^HEALTHCHECK .*CMD (.+)$", DOCKERFILE, re.MULTILINE)[1])
    with HTTPServer(("127.0.0.1", 0), Health) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        arguments = [argument.replace("8000", str(server.server_port)) for argument in arguments]
        assert subprocess.run([sys.executable, *arguments], check=False).returncode == exit_code


def test_the_install_stops_at_an_index_that_has_no_cpu_build_of_torch(tmp_path):
    version = re.search(r"^torch==(.+)$", (ROOT / "constraints.txt").read_text(), re.MULTILINE)[1]
    wheel = f"torch-{version}-py3-none-any.whl"
    (tmp_path / "index/torch").mkdir(parents=True)
    (tmp_path / "index/torch/index.html").write_text(f'<a href="{wheel}">{wheel}</a>')
    # This environment's pip stands in for a new one's, which takes seconds to make.
    python = tmp_path / "venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@" --dry-run --ignore-installed\n')
    python.chmod(0o755)
    index = (tmp_path / "index").as_uri()
    environment = {"PATH": os.environ["PATH"], "PIP_CONFIG_FILE": os.devnull, "TORCH_INDEX_URL": index}
    done = subprocess.run([DEPLOY / "install.sh", tmp_path / "venv"], env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert f"(from versions: {version})" in done.stderr
    assert "Set TORCH_INDEX_URL" in done.stderr


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_understands_every_line_of_the_unit(tmp_path):
    unit = tmp_path / "fixtrail.service"
    unit.write_text((DEPLOY / unit.name).read_text().replace("/opt/fixtrail/bin/fixtrail", shutil.which("true")))
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True, check=False)
    assert done.returncode == 0
    assert unit.name not in done.stderr
