"""Runs real GraphQL queries, and charges for them as GitHub does."""

import functools
from datetime import UTC, datetime
from pathlib import Path

import graphql

from tests.support.fake_github import nodes
from tests.support.fake_github.clock import stamp
from tests.support.fake_github.http import Reply, route

MOST_NODES = 500_000


@functools.cache
def own_schema():
    """The part of GitHub's schema that the fake can answer, so that it needs no npm package."""
    return graphql.build_schema((Path(nodes.__file__).parent / "schema.graphql").read_text())


@route("POST", "/graphql", "token")
def run_query(github, request):
    schema = github.graphql_schema or own_schema()
    document, errors = _prepared(schema, request.json["query"])
    if errors:
        return Reply({"errors": [error.formatted for error in errors]})
    variables = request.json.get("variables") or {}
    fetches, node_count = _size(document, variables)
    if node_count > MOST_NODES:
        return _refused("MAX_NODE_LIMIT_EXCEEDED", f"This query requests up to {node_count} possible nodes.")
    quota, cost = github.faults.quota("graphql"), max(1, round(fetches / 100))
    if quota.remaining < cost:
        return _refused("RATE_LIMITED", "API rate limit exceeded for installation.")
    quota.used += cost
    reset_at = stamp(datetime.fromtimestamp(quota.reset, UTC))
    root = {
        "rateLimit": quota.as_json() | {"cost": cost, "nodeCount": node_count, "resetAt": reset_at},
        "viewer": {"login": request.caller.login},  # a bot keeps its suffix here
        "repository": lambda _, owner, name, **__: nodes.repository(github, request.caller, f"{owner}/{name}"),
    }
    if variables.get("size", 0) > github.faults.largest_page and "timelineItems" in request.json["query"]:
        partial = graphql.execute_sync(schema, document, root, variable_values=variables).data
        for node in partial["repository"]["threads"]["nodes"]:
            node["comments"]["nodes"] = []
        error = {"type": "RESOURCE_LIMITS_EXCEEDED", "message": "Resource limits for this query exceeded."}
        return Reply({"data": partial, "errors": [error]})
    result = graphql.execute_sync(schema, document, root, variable_values=variables)
    reply = {"data": result.data}
    if result.errors:
        reply["errors"] = [
            error.formatted | {"type": getattr(error.original_error, "type", "")} for error in result.errors
        ]
    return Reply(reply)


@functools.lru_cache(maxsize=64)
def _prepared(schema, query):
    try:
        document = graphql.parse(query)
    except graphql.GraphQLSyntaxError as error:
        return None, [error]
    return document, graphql.validate(schema, document)


def _refused(kind, message):
    """GraphQL reports these with HTTP 200."""
    return Reply({"errors": [{"type": kind, "message": message}]})


def _size(document, variables) -> tuple[int, int]:
    """How many connections and nodes the query could fetch, were every page full."""
    fragments = {each.name.value: each for each in document.definitions if each.kind == "fragment_definition"}

    def pages(parent, repeats):
        for selection in parent.selection_set.selections if parent.selection_set else ():
            if selection.kind == "fragment_spread":
                yield from pages(fragments[selection.name.value], repeats)
                continue
            arguments = {each.name.value: each.value for each in getattr(selection, "arguments", None) or ()}
            size = graphql.value_from_ast_untyped(arguments["first"], variables) if "first" in arguments else None
            if size:
                yield repeats, repeats * size
            yield from pages(selection, repeats * (size or 1))

    found = list(pages(graphql.get_operation_ast(document), 1))
    return sum(fetches for fetches, _ in found), sum(count for _, count in found)
