"""Issues, pull requests, comments, labels, events and reactions."""

from datetime import datetime
from functools import partial

from tests.support.fake_github import payloads
from tests.support.fake_github.http import Refusal, Reply, paged, route
from tests.support.fake_github.issue import FakeReaction

ISSUES = "/repos/{owner}/{repo}/issues"
ISSUE = ISSUES + "/{issue_number}"
COMMENT = ISSUES + "/comments/{comment_id}"
LARGEST_BODY_BYTES = 262_144
REACTIONS = {"+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"}


@route("GET", ISSUES, "issues:read")
def list_issues(github, request, repository):
    query = request.query
    wanted_labels = [name for name in query.get("labels", "").split(",") if name]
    issues = [
        issue
        for issue in _since(request, repository.issues.values())
        if query.get("state", "open") in ("all", issue.state)
        and query.get("creator", issue.author) == issue.author
        and all(issue.has_label(name) for name in wanted_labels)
    ]
    return paged(github, request, _in_order(request, issues, "desc"), payloads.issue)


@route("POST", ISSUES, "issues:write")
def create_issue(github, request, repository):
    title, labels = request.json["title"], request.json.get("labels", ())
    issue = repository.open_issue(title, _body(request, required=False), request.caller.login, labels=labels)
    return Reply(payloads.issue(issue), 201)


@route("GET", ISSUE, "issues:read")
def get_issue(github, request, repository, issue_number):
    return Reply(payloads.issue(_issue(request, repository, issue_number)))


@route("PATCH", ISSUE, "issues:write")
def update_issue(github, request, repository, issue_number):
    issue, wanted, by = _issue(request, repository, issue_number), request.json, request.caller.login
    if "title" in wanted or "body" in wanted:
        issue.edit(title=wanted.get("title"), body=_body(request, required=False), by=by)
    if "labels" in wanted:
        for name in set(issue.labels) - set(wanted["labels"]):
            issue.unlabel(name, by)
        issue.label(*wanted["labels"], by=by)
    if wanted.get("state") == "closed":
        issue.close(by, reason=wanted.get("state_reason") or "completed")
    elif wanted.get("state") == "open":
        issue.reopen(by)
    return Reply(payloads.issue(issue))


@route("GET", "/repos/{owner}/{repo}/pulls/{pull_number}", "pull_requests:read")
def get_pull(github, request, repository, pull_number):
    pull = _issue(request, repository, pull_number)
    if not pull.is_pull:
        raise Refusal(404, "Not Found")
    return Reply(payloads.pull_request(pull))


@route("GET", ISSUES + "/comments", "issues:read")
def list_all_comments(github, request, repository):
    comments = _since(request, [comment for issue in repository.issues.values() for comment in issue.comments])
    return paged(github, request, _in_order(request, comments, "asc"), payloads.comment)


@route("GET", ISSUE + "/comments", "issues:read")
def list_comments(github, request, repository, issue_number):
    return paged(github, request, _since(request, _issue(request, repository, issue_number).comments), payloads.comment)


@route("POST", ISSUE + "/comments", "issues:write")
def create_comment(github, request, repository, issue_number):
    issue = _issue(request, repository, issue_number)
    if issue.locked:
        raise Refusal(403, "Unable to create comment because issue is locked.")
    return Reply(payloads.comment(issue.comment(_body(request), request.caller.login)), 201)


@route("GET", COMMENT, "issues:read")
def get_comment(github, request, repository, comment_id):
    return Reply(payloads.comment(_comment(repository, comment_id)))


@route("PATCH", COMMENT, "issues:write")
def update_comment(github, request, repository, comment_id):
    comment = _comment(repository, comment_id)
    comment.edit(_body(request), request.caller.login)
    return Reply(payloads.comment(comment))


@route("DELETE", COMMENT, "issues:write")
def delete_comment(github, request, repository, comment_id):
    _comment(repository, comment_id).delete(request.caller.login)
    return Reply(None, 204)


@route("GET", ISSUE + "/labels", "issues:read")
def list_labels(github, request, repository, issue_number):
    return paged(github, request, _issue(request, repository, issue_number).labels, partial(payloads.label, repository))


@route("POST", ISSUE + "/labels", "issues:write")
def add_labels(github, request, repository, issue_number):
    issue = _issue(request, repository, issue_number)
    issue.label(*(request.json if isinstance(request.json, list) else request.json["labels"]), by=request.caller.login)
    return Reply([payloads.label(repository, name) for name in issue.labels])


@route("DELETE", ISSUE + "/labels/{name}", "issues:write")
def remove_label(github, request, repository, issue_number, name):
    issue = _issue(request, repository, issue_number)
    if not issue.has_label(name):
        raise Refusal(404, "Label does not exist")
    issue.unlabel(name, request.caller.login)
    return Reply([payloads.label(repository, name) for name in issue.labels])


@route("GET", ISSUE + "/events", "issues:read")
def list_events(github, request, repository, issue_number):
    issue = _issue(request, repository, issue_number)
    events = [event for event in issue.events if event.kind != "cross-referenced"]
    return paged(github, request, events, partial(payloads.event, issue))


@route("GET", ISSUE + "/timeline", "issues:read")
def list_timeline(github, request, repository, issue_number):
    issue = _issue(request, repository, issue_number)
    items = [payloads.event(issue, event) for event in issue.events]
    for comment in map(payloads.comment, issue.comments):
        items.append(comment | {"event": "commented", "actor": comment["user"]})
    return paged(github, request, sorted(items, key=lambda item: item["created_at"]), dict)


@route("POST", ISSUE + "/reactions", "issues:write")
def react_to_issue(github, request, repository, issue_number):
    return _react(github, request, _issue(request, repository, issue_number))


@route("POST", COMMENT + "/reactions", "issues:write")
def react_to_comment(github, request, repository, comment_id):
    return _react(github, request, _comment(repository, comment_id))


@route("GET", COMMENT + "/reactions", "issues:read")
def list_reactions(github, request, repository, comment_id):
    return paged(github, request, _comment(repository, comment_id).reactions, partial(payloads.reaction, github))


def _react(github, request, subject):
    content, by = request.json.get("content"), request.caller.login
    if content not in REACTIONS:
        raise Refusal(422, "Validation Failed")
    for reaction in subject.reactions:
        if (reaction.content, reaction.author) == (content, by):
            return Reply(payloads.reaction(github, reaction))
    subject.reactions.append(FakeReaction(github.next_id(), content, by, github.clock.now()))
    return Reply(payloads.reaction(github, subject.reactions[-1]), 201)


def _issue(request, repository, number):
    number = int(number)
    if number in repository.issues:
        return repository.issues[number]
    if number in repository.gone and repository.gone[number] is None:
        raise Refusal(410, "This issue was deleted")
    moved = repository.gone.get(number)
    if moved is None or not request.caller.can_see(moved.repository):
        raise Refusal(404, "Not Found")
    location = payloads.thread_url(moved) + request.path.partition(f"/issues/{number}")[2]
    raise Refusal(301 if request.method == "GET" else 307, "Moved Permanently", {"Location": location}, url=location)


def _comment(repository, comment_id):
    for issue in repository.issues.values():
        for comment in issue.comments:
            if comment.id == int(comment_id):
                return comment
    raise Refusal(404, "Not Found")


def _body(request, *, required=True):
    body = request.json.get("body")
    if required and not (body or "").strip():
        raise Refusal(422, "Validation Failed", errors=[{"field": "body", "code": "missing_field"}])
    if len((body or "").encode()) > LARGEST_BODY_BYTES:
        too_long = {"field": "body", "code": "custom", "message": "body is too long (maximum is 65536 characters)"}
        raise Refusal(422, "Validation Failed", errors=[too_long])
    return body


def _since(request, items):
    if "since" not in request.query:
        return list(items)
    since = datetime.fromisoformat(request.query["since"])
    return [item for item in items if item.updated_at >= since]


def _in_order(request, items, default_direction):
    moment = "updated_at" if request.query.get("sort") == "updated" else "created_at"
    descending = request.query.get("direction", default_direction) == "desc"
    return sorted(items, key=lambda item: (getattr(item, moment), item.id), reverse=descending)
