"""`mcp`: the read-only commands as tools for coding agents, over standard input and output."""


def mcp() -> None:
    """Offer explain, diagnose, contains and backlog to a coding agent (Model Context Protocol, stdio)."""
    from bot.cli.mcp_tools import create_server

    create_server().run("stdio")
