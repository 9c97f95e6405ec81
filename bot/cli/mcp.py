"""`mcp`: the read-only commands as tools for coding agents, over standard input and output."""

from importlib.util import find_spec

from signatures import FixtrailError


def mcp() -> None:
    """Offer explain, diagnose, contains and backlog to a coding agent (Model Context Protocol, stdio)."""
    if find_spec("mcp") is None:
        raise FixtrailError('this needs the MCP SDK: in the project\'s folder, run pip install ".[mcp]"')
    from bot.cli.mcp_tools import create_server

    create_server().run("stdio")
