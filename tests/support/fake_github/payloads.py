"""The JSON objects of the REST API and of webhooks."""

import zlib
from urllib.parse import quote

from tests.support.fake_github.clock import stamp

_ACCOUNT_LINKS = "avatar events followers following gists organizations received_events repos starred subscriptions"
_REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
    deployments downloads events forks git git_commits git_refs git_tags hooks issue_comment issue_events issues keys
    labels languages merges milestones notifications pulls releases ssh stargazers statuses subscribers subscription
    svn tags teams trees"""
_REPOSITORY_COUNTS = """forks forks_count network_count open_issues open_issues_count size stargazers_count
    subscribers_count watchers watchers_count"""
_REPOSITORY_FLAGS = "fork disabled has_discussions has_downloads has_pages has_projects has_wiki"
_LONG_AGO = "2020-01-01T00:00:00Z"


def _identity(prefix: str, number: int, url: str, links: str = "") -> dict:
    related = {f"{name}_url": f"{url}/{name}" for name in links.split()}
    return {"id": number, "node_id": f"{prefix}_{number}", "url": url, **related}


def _id_of(name: str) -> int:
    return zlib.crc32(name.lower().encode())


def account(github, login: str | None, kind: str = "User") -> dict | None:
    if login is None:
        return None
    return _identity("U", _id_of(login), f"{github.url}/users/{quote(login)}", _ACCOUNT_LINKS) | {
        "login": login,
        "type": "Bot" if login.endswith("[bot]") else kind,
        "html_url": f"{github.url}/{quote(login)}",
        "gravatar_id": "",
        "site_admin": False,
    }


def short_repository(it) -> dict:
    name = it.name.partition("/")[2]
    return {"id": it.id, "node_id": f"R_{it.id}", "name": name, "full_name": it.name, "private": it.private}


def repository(it) -> dict:
    return {
        **_identity("R", it.id, f"{it.github.url}/repos/{it.name}", _REPOSITORY_LINKS),
        **short_repository(it),
        **dict.fromkeys(_REPOSITORY_COUNTS.split(), 0),
        **dict.fromkeys(_REPOSITORY_FLAGS.split(), False),
        **dict.fromkeys(["description", "homepage", "language", "license", "mirror_url"]),
        **dict.fromkeys(["created_at", "updated_at", "pushed_at"], stamp(it.created_at)),
        "owner": account(it.github, it.owner, "Organization"),
        "html_url": f"{it.github.url}/{it.name}",
        "clone_url": it.clone_url,
        "default_branch": it.default_branch,
        "archived": it.archived,
        "has_issues": it.has_issues,
    }


def label(repository, name: str) -> dict:
    url = f"{repository.github.url}/repos/{repository.name}/labels/{quote(name, safe='')}"
    unset = dict.fromkeys(["description", "archived_at", "archived_by"])
    return _identity("LA", _id_of(name), url) | unset | {"name": name, "color": "ededed", "default": False}


def milestone(thread) -> dict | None:
    if thread.milestone is None:
        return None
    url = f"{thread.github.url}/repos/{thread.repository.name}/milestones/1"
    return {
        **_identity("MI", _id_of(thread.milestone), url, "html labels"),
        **dict.fromkeys(["creator", "description", "due_on", "closed_at"]),
        **dict.fromkeys(["created_at", "updated_at"], _LONG_AGO),
        **{"number": 1, "title": thread.milestone, "state": "open", "open_issues": 1, "closed_issues": 0},
    }


def thread_page(thread) -> str:
    return f"{thread.github.url}/{thread.repository.name}/{'pull' if thread.is_pull else 'issues'}/{thread.number}"


def thread_url(thread, kind: str = "issues") -> str:
    return f"{thread.github.url}/repos/{thread.repository.name}/{kind}/{thread.number}"


def _thread(it) -> dict:
    assignees = [account(it.github, login) for login in it.assignees]
    return {
        "number": it.number,
        "html_url": thread_page(it),
        "title": it.title,
        "body": it.body,
        "user": account(it.github, it.author),
        "author_association": it.association,
        "state": it.state,
        "locked": it.locked,
        "labels": [label(it.repository, name) for name in it.labels],
        "assignee": next(iter(assignees), None),
        "assignees": assignees,
        "milestone": milestone(it),
        "comments": len(it.comments),
        "created_at": stamp(it.created_at),
        "updated_at": stamp(it.updated_at),
        "closed_at": stamp(it.closed_at),
    }


def issue(it) -> dict:
    found = _identity("I", it.id, thread_url(it), "comments events labels timeline") | _thread(it)
    found["repository_url"] = f"{it.github.url}/repos/{it.repository.name}"
    found["state_reason"] = it.state_reason
    if it.issue_type:
        found["type"] = {"id": 1, "node_id": "IT_1", "name": it.issue_type, "description": None}
    found["closed_by"] = account(it.github, it.closed_by)
    if it.is_pull:
        pages = dict.fromkeys(["html_url", "diff_url", "patch_url"], thread_page(it))
        found["pull_request"] = {"url": thread_url(it, "pulls"), "merged_at": stamp(it.merged_at), **pages}
    return found


def pull_request(it) -> dict:
    url = thread_url(it, "pulls")
    links = "comments commits diff patch review_comment review_comments statuses"
    relations = ["comments", "commits", "statuses", "html", "issue", "review_comments", "review_comment", "self"]
    side = {"repo": repository(it.repository), "sha": "0" * 40, "user": account(it.github, it.repository.owner)}
    return {
        **_identity("PR", it.id, url, links),
        **_thread(it),
        **dict.fromkeys(["additions", "changed_files", "commits", "deletions", "review_comments"], 0),
        **{"auto_merge": None, "mergeable": None, "mergeable_state": "unknown", "maintainer_can_modify": False},
        "_links": {name: {"href": url} for name in relations},
        "issue_url": thread_url(it),
        "base": side | {"ref": it.repository.default_branch, "label": it.repository.default_branch},
        "head": side | {"ref": f"change-{it.number}", "label": f"change-{it.number}"},
        "merged": it.merged_at is not None,
        "merged_at": stamp(it.merged_at),
        "merged_by": account(it.github, it.closed_by) if it.merged_at else None,
        # Before the merge, GitHub shows a test merge here.
        "merge_commit_sha": it.merge_commit or "e" * 40,
    }


def comment(it) -> dict:
    url = f"{it.github.url}/repos/{it.issue.repository.name}/issues/comments/{it.id}"
    return _identity("IC", it.id, url) | {
        "html_url": f"{thread_page(it.issue)}#issuecomment-{it.id}",
        "issue_url": thread_url(it.issue),
        "user": account(it.github, it.author),
        "author_association": it.association,
        "body": it.body,
        "created_at": stamp(it.created_at),
        "updated_at": stamp(it.updated_at),
        "performed_via_github_app": app(it.github.app) if it.author == it.github.app.login else None,
    }


def event(thread, it) -> dict:
    github = thread.github
    found = {"event": it.kind, "actor": account(github, it.actor or "ghost"), "created_at": stamp(it.created_at)}
    if it.kind == "cross-referenced":
        return found | {"updated_at": found["created_at"], "source": {"type": "issue", "issue": issue(it.other)}}
    found |= _identity("E", it.id, f"{github.url}/repos/{thread.repository.name}/issues/events/{it.id}")
    found |= {"commit_id": it.commit, "commit_url": None, "performed_via_github_app": None}
    match it.kind:
        case "labeled" | "unlabeled":
            found["label"] = {"name": it.name, "color": "ededed"}
        case "assigned" | "unassigned":
            found |= {"assignee": account(github, it.name), "assigner": found["actor"]}
        case "milestoned":
            found["milestone"] = {"title": it.name}
        case "closed":
            found["state_reason"] = it.name
    return found


def reaction(github, it) -> dict:
    details = {"user": account(github, it.author), "content": it.content, "created_at": stamp(it.created_at)}
    return {"id": it.id, "node_id": f"REA_{it.id}", **details}


def release(repository, it) -> dict:
    url = f"{repository.github.url}/repos/{repository.name}/releases/{it.id}"
    return {
        **_identity("RE", it.id, url, "assets upload tarball zipball"),
        **dict.fromkeys(["created_at", "published_at"], stamp(it.published_at)),
        **{"tag_name": it.tag, "name": it.tag, "body": it.body, "draft": False, "prerelease": it.prerelease},
        "html_url": f"{repository.github.url}/{repository.name}/releases/tag/{it.tag}",
        "author": account(repository.github, "maintainer"),
        "target_commitish": repository.default_branch,
        "assets": [],
    }


def app(it) -> dict:
    return {
        **{"id": it.id, "node_id": f"A_{it.id}", "client_id": it.client_id, "slug": it.slug, "name": it.slug},
        **dict.fromkeys(["html_url", "external_url"], f"{it.github.url}/apps/{it.slug}"),
        **dict.fromkeys(["created_at", "updated_at"], _LONG_AGO),
        "owner": account(it.github, it.owner, "Organization"),
        "description": None,
        "permissions": dict(it.permissions),
        "events": list(it.events),
        "installations_count": len(it.installations),
    }


def installation(it) -> dict:
    github = it.github
    return {
        **{"id": it.id, "app_id": github.app.id, "app_slug": github.app.slug, "single_file_name": None},
        **{"target_id": _id_of(it.owner), "target_type": "Organization", "repository_selection": "selected"},
        **dict.fromkeys(["created_at", "updated_at"], _LONG_AGO),
        "account": account(github, it.owner, "Organization"),
        "access_tokens_url": f"{github.url}/app/installations/{it.id}/access_tokens",
        "repositories_url": f"{github.url}/installation/repositories",
        "html_url": f"{github.url}/organizations/{it.owner}/settings/installations/{it.id}",
        "permissions": dict(it.permissions),
        "events": list(github.app.events),
        "suspended_at": stamp(it.suspended_at),
        "suspended_by": account(github, "maintainer") if it.suspended_at else None,
    }


def attempt(it) -> dict:
    payload = it.delivery.payload
    failure = f"Invalid HTTP Response: {it.status}" if it.status else "failed to connect to host"
    return {
        **{"id": it.id, "guid": it.delivery.guid, "event": it.delivery.event, "action": it.delivery.action},
        **{"delivered_at": stamp(it.at), "redelivery": it.is_redelivery, "duration": 0.1, "status_code": it.status},
        "status": "OK" if 200 <= it.status < 300 else failure,
        "installation_id": payload.get("installation", {}).get("id"),
        "repository_id": payload.get("repository", {}).get("id"),
    }
