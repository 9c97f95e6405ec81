"""GitHub's published schemas, from npm."""

import functools
import json

import graphql
import jsonschema

from tests.support.node import node_package


@functools.cache
def graphql_schema() -> graphql.GraphQLSchema:
    introspection = json.loads((node_package("@octokit/graphql-schema") / "schema.json").read_text())
    return graphql.build_client_schema(introspection, assume_valid=True)


@functools.cache
def rest_description() -> dict:
    text = (node_package("@octokit/openapi") / "generated" / "api.github.com.json").read_text()
    description = json.loads(text, object_hook=_allow_null)
    # The description has an installation's account be a user and an enterprise at once. It is one or the other.
    _, account = description["components"]["schemas"]["installation"]["properties"]["account"]["anyOf"]
    account["anyOf"] = account.pop("allOf")
    return description


def check_rest_reply(method: str, template: str, status: int, body: object) -> None:
    description = rest_description()
    documented = description["paths"][template][method.lower()]["responses"][str(status)]
    if "$ref" in documented:
        documented = description["components"]["responses"][documented["$ref"].rpartition("/")[2]]
    if "content" not in documented:
        assert body is None
        return
    schema = documented["content"]["application/json"]["schema"]
    validator = jsonschema.Draft4Validator({"allOf": [schema], "components": description["components"]})
    if error := jsonschema.exceptions.best_match(validator.iter_errors(body)):
        raise AssertionError(f"{method} {template} at {error.json_path}: {error.message[:300]}")


def _allow_null(schema: dict) -> dict:
    """OpenAPI 3.0 has its own word for it, which JSON Schema does not know."""
    if schema.get("nullable") is not True:
        return schema
    return {"anyOf": [{"type": "null"}, schema]}
