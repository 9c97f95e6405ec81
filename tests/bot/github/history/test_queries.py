"""Our GraphQL queries, against the schema that GitHub publishes."""

import graphql
import pytest

from bot.github.history import queries
from tests.support.fake_github import published

QUERIES = {
    "overview": queries.OVERVIEW,
    "thread": queries.THREAD,
    "numbers": queries.ISSUE_NUMBERS,
    **{f"thread without {name}": queries.THREAD.replace(field, "") for name, field in queries.NEWER_FIELDS.items()},
    **queries.THREADS,
    **queries.NEXT_PAGE,
}


@pytest.mark.parametrize("name", QUERIES)
def test_the_query_is_valid_and_uses_nothing_deprecated(name):
    rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
    assert graphql.validate(published.graphql_schema(), graphql.parse(QUERIES[name]), rules) == []
