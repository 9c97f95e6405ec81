"""`fixtrail mcp`, as the SDK's own client sees it over standard input and output."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

from tests.support import sample_project
from tests.support.sample_project import NAME, report
from tests.support.threads import issue


def test_an_agent_can_explain_diagnose_check_a_fix_and_read_the_backlog(workspace, tmp_path):
    history = sample_project.build_history(tmp_path / "origin")
    sample_project.register(
        workspace, history, [sample_project.resolved_thread(), issue(9, "No start", report(), on=8)]
    )
    arguments = ["-c", "from bot.cli.main import main; main()", "mcp"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    git = str(history.path)

    async def use():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == {"explain", "diagnose", "contains", "backlog"}
            assert all(tool.annotations.read_only_hint for tool in tools)

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).structured_content

            # Agents call tools in parallel, and each of these opens a database.
            explaining = [call("explain", report=report(), git=git) for _ in range(3)]
            diagnosed, *explained = await asyncio.gather(call("diagnose", repository=NAME, number=9), *explaining)
            assert [each["card"]["crash"]["path"] for each in explained] == ["tinyserve/loader.py"] * 3
            assert diagnosed["fix"]["first_release"] == "1.1.0"
            assert (await call("diagnose", repository=NAME, report=report()))["verdict"] == "upgrade"
            assert (await call("contains", fix="8", versions=["1.0.0"], git=git))["versions"][0]["answer"] == "lacks"
            assert [each["number"] for each in (await call("backlog", repository=NAME, group="fixed"))["issues"]] == [9]
            refused = await client.call_tool("diagnose", {"repository": "no/such", "report": "x"})
            assert refused.is_error and "is not registered" in refused.content[0].text

    asyncio.run(use())
