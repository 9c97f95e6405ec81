"""Which lines are commands, and what they say."""

import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bot.behaviours.commands
from bot.behaviours.commands.handler import RUN
from bot.behaviours.commands.parser import Mistake, Parsed, parse
from bot.behaviours.commands.table import COMMANDS, as_markdown
from bot.diagnosis.command_lines import command_lines

REPOSITORY = "Acme/engine"
MUTE = "/fixtrail mute"


@pytest.mark.parametrize(
    "body",
    [
        MUTE,
        f"Enough.\r\n{MUTE}  \r\nThanks",
        f"  {MUTE}\n{MUTE}",
        f"> quoted\n\n{MUTE}",
        f"```\nlog\n```\n{MUTE}",
        f"<details><summary>Log</summary>\n\n```\nlog\n```\n</details>\n{MUTE}",
        f'  File "x.py", line 1, in <module>\nKeyError: 1\n{MUTE}',
        f"- a point\n{MUTE}",
        f"{MUTE}\n\nOn Monday, fixtrail wrote:\n/fixtrail wrong",
        "／fixtrail\u3000mute",
        f"\ufeff{MUTE}\u200b",
    ],
)
def test_a_line_of_its_own_is_a_command(body):
    assert command_lines(body) == [MUTE]


@pytest.mark.parametrize(
    "body",
    [
        f"Use {MUTE}",
        f"`{MUTE}`",
        f"Use `this:\n{MUTE}\n` here",
        f"> {MUTE}",
        f"> quoted\n{MUTE}",
        f"<blockquote>\n\n{MUTE}\n\n</blockquote>",
        f"```\n{MUTE}\n```",
        f"~~~text\n{MUTE}",
        f"````\n```\n{MUTE}\n````",
        f"1. Run\n   ```\n   {MUTE}\n   ```",
        f"Like so:\n\n    {MUTE}",
        f"<pre>\n{MUTE}\n</pre>",
        f"<code>\n{MUTE}\n</code>",
        f"<!--\n{MUTE}\n-->",
        f"- {MUTE}",
        f"Thanks\n\n-----Original Message-----\n{MUTE}",
        f"\ue0002\ue000\n```\n{MUTE}\n```",
        "/fixtrail/bot/main.py",
        "/fixtures mute",
    ],
)
def test_quotes_code_and_hidden_text_are_not(body):
    assert command_lines(body) == []


@pytest.mark.parametrize(
    ("line", "meaning"),
    [
        ("/fixtrail", "help"),
        ("/FixTrail: Diagnose, please!", "diagnose"),
        ("/fixtrail wrong that is #12, not this", "wrong"),
        ("/fixtrail contains 12", "contains #12"),
        ("/fixtrail contains PR#12 in v1.2.0?", "contains #12 1.2.0"),
        ("/fixtrail contains `#12` engine==1.3.0.dev0+ABC1234", "contains #12 1.3.0.dev0+abc1234"),
        ("/fixtrail contains https://github.com/acme/Engine/pull/12/files b4000", "contains #12 b4000"),
        ("/fixtrail fixed-by [the fix](https://github.com/acme/engine/commit/ABCDEF12).", "fixed-by abcdef12"),
        ("/fixtrail fixed-by https://github.com/acme/engine/releases/tag/v0.5.3", "fixed-by 0.5.3"),
        ("/fixtrail fixed-by 20240523", "fixed-by 20240523"),
        ("/fixtrail duplicate of acme/engine#7", "duplicate #7"),
        ("/fixtrail duplicate#7", "duplicate #7"),
    ],
)
def test_arguments_are_read_as_people_write_them(line, meaning):
    assert str(parse(line, REPOSITORY)) == f"/fixtrail {meaning}"


@pytest.mark.parametrize(
    ("line", "case", "suggestion"),
    [
        ("/fixtrail diagnos", "typo", "/fixtrail diagnose"),
        ("/fixtrial reopen", "typo", "/fixtrail reopen"),
        ("/fixtrail keep open", "typo", "/fixtrail keep-open"),
        ("/fixtrail fixed in 1.2.0", "typo", "/fixtrail fixed-by 1.2.0"),
        ("/fixtrail dup @everyone", "typo", "/fixtrail duplicate #ISSUE"),
        ("/fixtrail --help", "typo", "/fixtrail help"),
        ("/fixtrail close", "unknown", None),
        ("/fixtrail contains", "usage", None),
        ("/fixtrail contains 1.2.0", "usage", None),
        ("/fixtrail contains #12 latest", "usage", None),
        ("/fixtrail duplicate #99999999999", "usage", None),
        ("/fixtrail mute is what you want", "usage", None),
        ("/fixtrail contains other/engine#12", "other-repository", None),
    ],
)
def test_mistakes_are_told_apart(line, case, suggestion):
    mistake = parse(line, REPOSITORY)
    assert (mistake.case, mistake.suggestion) == (case, suggestion)


@given(st.sampled_from([*COMMANDS, "containz", ""]), st.text("#`@<>[]()/.+ v01ab\n", max_size=20) | st.text(max_size=9))
def test_nothing_but_numbers_commits_and_versions_is_ever_repeated(name, rest):
    for line in command_lines(f"/fixtrail {name} {rest}"):
        read = parse(line, REPOSITORY)
        repeated = str(read) if isinstance(read, Parsed) else read.suggestion or ""
        is_usage = isinstance(read, Mistake) and read.command and repeated == read.command.usage
        assert is_usage or re.fullmatch(r"[\w/#.+! -]*", repeated, re.ASCII)


def test_the_table_defines_what_runs_and_what_the_docs_list():
    assert RUN.keys() == COMMANDS.keys()
    assert as_markdown("en") in (Path(__file__).parents[4] / "docs/commands.md").read_text("utf-8")
    for command in COMMANDS.values():
        assert parse(f"/fixtrail {command.name} {command.example}", REPOSITORY).command is command


def test_every_reply_that_is_asked_for_exists():
    folder = Path(bot.behaviours.commands.__file__).parent
    replies = tomllib.loads((folder / "replies.toml").read_text("utf-8"))
    source = "".join(file.read_text("utf-8") for file in folder.glob("*.py"))
    asked_for = set(re.findall(r'(?:\.say|\.answer|\.refuse|Mistake)\(\s*"(.+?)"', source))
    assert "learned-version" in replies
    assert asked_for
    assert asked_for <= set(replies)
