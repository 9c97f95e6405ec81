"""Offers the `github` fixture to the fake's own tests."""

from tests.support.fake_github.fixtures import github

__all__ = ["github"]
