"""Every route. Importing a module enters its routes in the table."""

from tests.support.fake_github.http import ROUTES
from tests.support.fake_github.routes import app, graphql, issues, repositories, site

__all__ = ["ROUTES", "app", "graphql", "issues", "repositories", "site"]
