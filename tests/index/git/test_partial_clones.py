"""A partial clone is refused in words that say what it is."""

import pytest

from index.code.codebase import Codebase
from index.git.command import GitError
from tests.support.sample_project import build_history


def test_a_clone_without_trees_is_named(tmp_path):
    origin = build_history(tmp_path / "origin")
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.git("clone", "--quiet", "--bare", "--filter=tree:0", origin.path.as_uri(), str(tmp_path / "partial"))
    with pytest.raises(GitError, match="partial clone"):
        Codebase(git=tmp_path / "partial", wheels=None, package=None, cache=tmp_path).releases()
