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
            assert {tool.name for tool in tools} == {"explain", "diagnose", "contains", "backlog", "repositories"}
            assert all(tool.annotations.read_only_hint for tool in tools)
            assert all(each["description"] for tool in tools for each in tool.input_schema["properties"].values())

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).structured_content

            # Agents call tools in parallel.
            explaining = [call("explain", report=report(), git=git) for _ in range(3)]
            diagnosing = [call("diagnose", repository=NAME, number=9) for _ in range(2)]
            listed, diagnosed, again, *explained = await asyncio.gather(call("repositories"), *diagnosing, *explaining)
            assert (listed, again) == ({"repositories": [{"name": NAME, "has_code": True}]}, diagnosed)
            installed = await call(
                "explain", report="ImportError: cannot import name 'x' from 'mcp'", python=sys.prefix
            )
            assert installed["unchecked"] == ["No other release of mcp was compared: FIXTRAIL_PACKAGE_INDEX is none."]
            assert [each["card"]["crash"]["path"] for each in explained] == ["tinyserve/loader.py"] * 3
            assert diagnosed["fix"]["first_release"] == "1.1.0"
            assert (await call("diagnose", repository=NAME, report=report()))["verdict"] == "upgrade"
            assert (await call("contains", fix="8", versions=["1.0.0"], git=git))["versions"][0]["answer"] == "lacks"
            assert [each["number"] for each in (await call("backlog", repository=NAME, group="fixed"))["issues"]] == [9]
            refused = await client.call_tool("diagnose", {"repository": "no/such", "report": "x"})
            assert refused.is_error and "is not registered" in refused.content[0].text

    asyncio.run(use())
