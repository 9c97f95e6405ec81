"""The `github` fixture, which tests/conftest.py offers to every test."""

import pytest

from tests.support.fake_github.github import FakeGitHub


@pytest.fixture
def github():
    with FakeGitHub() as fake:
        yield fake
