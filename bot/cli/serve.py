"""The `serve` command: takes GitHub's deliveries and works on them."""

from typing import Annotated

import typer

from bot.cli.workspace import open_workspace


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 8000,
) -> None:
    """Run the GitHub App. With no App set up yet, print a link to the page that registers one."""
    from bot.server.web.server import run_server

    with open_workspace() as workspace:
        workspace.settings.default_to_public_index()
        run_server(workspace, host, port)
