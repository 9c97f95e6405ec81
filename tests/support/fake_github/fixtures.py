"""The `github` fixture, for a conftest.py to import."""

import pytest

from tests.support.fake_github.github import FakeGitHub


@pytest.fixture
def github():
    with FakeGitHub() as fake:
        yield fake
