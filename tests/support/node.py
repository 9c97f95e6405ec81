"""Finds the npm packages that some tests need. Without them a test is skipped, except in CI, where it fails."""

import os
import shutil
from pathlib import Path

import pytest

NODE_FOLDER = Path(__file__).parent.parent / "node"


def node_package(name: str) -> Path:
    """The folder of an installed package, such as `emulate` or `@octokit/openapi`."""
    folder = NODE_FOLDER / "node_modules" / name
    if not folder.is_dir():
        _unavailable(f"the npm package {name} is not installed: run `npm install` in tests/node")
    return folder


def node_executable() -> str:
    return shutil.which("node") or _unavailable("Node.js is not installed")


def _unavailable(reason: str):
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)
