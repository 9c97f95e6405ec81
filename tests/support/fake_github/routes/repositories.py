"""A repository's details, files, labels, releases and collaborators."""

import base64
import hashlib
from functools import partial
from urllib.parse import quote

from tests.support.fake_github import payloads
from tests.support.fake_github.http import Refusal, Reply, paged, route

REPOSITORY = "/repos/{owner}/{repo}"
LARGEST_INLINE_FILE = 1024 * 1024


@route("GET", REPOSITORY, "metadata:read")
def get_repository(github, request, repository):
    return Reply(payloads.repository(repository))


@route("GET", REPOSITORY + "/contents/{path}", "contents:read")
def get_contents(github, request, repository, path):
    path = path.strip("/")
    if path in repository.files:
        content = repository.files[path]
        if "raw" in request.headers.get("accept", ""):
            return Reply(content, headers={"Content-Type": "application/vnd.github.raw; charset=utf-8"})
        if len(content) > LARGEST_INLINE_FILE:
            return Reply(_entry(repository, path) | {"encoding": "none", "content": ""})
        return Reply(_entry(repository, path) | {"encoding": "base64", "content": base64.encodebytes(content).decode()})
    folder = f"{path}/" if path else ""
    names = {each.removeprefix(folder).partition("/")[0] for each in repository.files if each.startswith(folder)}
    if not names:
        raise Refusal(404, "Not Found")
    return Reply([_entry(repository, folder + name) for name in sorted(names)])


@route("GET", REPOSITORY + "/collaborators/{username}/permission", "metadata:read")
def get_permission(github, request, repository, username):
    role = repository.roles.get(username, "none" if repository.private else "read")
    folded = {"maintain": "write", "triage": "read"}.get(role, role)
    user = payloads.account(github, username) | {"role_name": role}
    return Reply({"permission": folded, "role_name": role, "user": user})


@route("GET", REPOSITORY + "/labels", "issues:read")
def list_labels(github, request, repository):
    return paged(github, request, list(repository.labels.values()), partial(payloads.label, repository))


@route("GET", REPOSITORY + "/labels/{name}", "issues:read")
def get_label(github, request, repository, name):
    if name.lower() not in repository.labels:
        raise Refusal(404, "Not Found")
    return Reply(payloads.label(repository, repository.labels[name.lower()]))


@route("POST", REPOSITORY + "/labels", "issues:write")
def create_label(github, request, repository):
    if request.json["name"].lower() in repository.labels:
        raise Refusal(422, "Validation Failed", errors=[{"field": "name", "code": "already_exists"}])
    return Reply(payloads.label(repository, repository.create_label(request.json["name"])), 201)


@route("GET", REPOSITORY + "/releases", "contents:read")
def list_releases(github, request, repository):
    return paged(github, request, repository.releases[::-1], partial(payloads.release, repository))


def _entry(repository, path):
    content = repository.files.get(path)
    url = f"{repository.github.url}/repos/{repository.name}/contents/{quote(path)}"
    return {
        "type": "dir" if content is None else "file",
        "name": path.rpartition("/")[2],
        "path": path,
        "size": len(content or b""),
        "sha": hashlib.sha1(b"blob %d\0%s" % (len(content or b""), content or b"")).hexdigest(),
        "url": url,
        **dict.fromkeys(["git_url", "html_url", "download_url"]),
        "_links": {"self": url, "git": None, "html": None},
    }


@route("GET", REPOSITORY + "/actions/caches", "token")
def list_caches(github, request, repository):
    found = [
        {"id": id_, "key": key}
        for id_, key in repository.caches.items()
        if key.startswith(request.query.get("key", ""))
    ]
    newest_first = request.query.get("direction", "desc") == "desc"
    return Reply({"total_count": len(found), "actions_caches": found[::-1] if newest_first else found})


@route("DELETE", "/repos/{owner}/{repo}/actions/caches/{cache_id}", "actions:write")
def delete_cache(github, request, repository, cache_id):
    del repository.caches[int(cache_id)]
    return Reply(None, 204)
