"""What github.com serves beside the API: git, attachments, and the form that registers an App."""

import json
import os
import secrets
import subprocess
from urllib.parse import parse_qs, urlencode

from tests.support.fake_github.http import Refusal, Reply, route


@route("GET", "/{account}/{name}.git/info/refs", "nothing")
def advertise_refs(github, request, account, name):
    announcement = b"001e# service=git-upload-pack\n0000"
    refs = _upload_pack(github, request, f"{account}/{name}", "--advertise-refs")
    return Reply(announcement + refs, headers={"Content-Type": "application/x-git-upload-pack-advertisement"})


@route("POST", "/{account}/{name}.git/git-upload-pack", "nothing")
def send_pack(github, request, account, name):
    pack = _upload_pack(github, request, f"{account}/{name}")
    return Reply(pack, headers={"Content-Type": "application/x-git-upload-pack-result"})


@route("GET", "/user-attachments/files/{file_id}/{name}", "nothing")
def find_attachment(github, request, file_id, name):
    return Reply(None, 302, {"Location": f"{github.url}/attachment-storage/{file_id}"})


@route("GET", "/attachment-storage/{file_id}", "nothing")
def send_attachment(github, request, file_id):
    if int(file_id) not in github.attachments:
        raise Refusal(404, "Not Found")
    return Reply(github.attachments[int(file_id)], headers={"Content-Type": "application/octet-stream"})


@route("POST", "/settings/apps/new", "nothing")
@route("POST", "/organizations/{owner}/settings/apps/new", "nothing")
def accept_manifest(github, request, owner="maintainer"):
    """GitHub asks the owner to confirm first; the fake goes straight back."""
    manifest = json.loads(parse_qs(request.body.decode())["manifest"][0])
    if not (manifest.get("url") and manifest.get("hook_attributes", {}).get("url")):
        raise Refusal(422, "Invalid GitHub App configuration")
    code = secrets.token_hex(20)
    github.app.manifests[code] = manifest | {"owner": owner}
    answer = urlencode({"code": code, "state": request.query.get("state", "")})
    return Reply(None, 302, {"Location": f"{manifest['redirect_url']}?{answer}"})


def _upload_pack(github, request, name, *options) -> bytes:
    request.caller = caller = github.app.identify(request.headers.get("authorization", ""))
    repository = github.find_repository(name)
    if repository is None or not caller.can_see(repository):
        if caller.login:
            raise Refusal(404, "Repository not found.")
        raise Refusal(401, "Authentication required", {"WWW-Authenticate": 'Basic realm="GitHub"'})
    if not caller.may("contents", "read", repository):
        raise Refusal(403, "Access to the repository is not granted.")
    environment = os.environ | {"GIT_PROTOCOL": request.headers.get("git-protocol", "")}
    command = ["git", "upload-pack", "--stateless-rpc", *options, repository.git]
    return subprocess.run(command, input=request.body, env=environment, capture_output=True, check=True).stdout
