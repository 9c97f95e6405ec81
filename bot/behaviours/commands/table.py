"""Every command. The parser, the help and the table in docs/commands.md all follow from this."""

from dataclasses import dataclass
from typing import Literal

from bot.behaviours.commands.arguments import Kind
from bot.render.templating import render
from signatures.facts import Language

Who = Literal["anyone", "reporter", "triage"]


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    who: Who
    """The least that it takes: `reporter` admits triage too."""
    en: str
    zh: str
    syntax: str = ""
    example: str = ""
    takes: tuple[Kind, ...] = ()
    """The kinds of argument, in order. All but the first `needs` may be left out."""
    needs: int = 0
    takes_any_words: bool = False
    mistaken_for: tuple[str, ...] = ()
    """Words that people try in its place. They get a suggestion."""

    @property
    def usage(self) -> str:
        return f"/fixtrail {self.name} {self.syntax}".strip()


_ALL = (
    Command(
        "diagnose",
        "anyone",
        "Checks the report again, or the traceback in your comment. When unsure, shows your build and the best leads",
        "重新检查该报告，或检查你评论中的报错。没有把握时，给出你的版本和最接近的线索",
        mistaken_for=("check", "recheck", "retry", "analyze", "search", "诊断"),
    ),
    Command(
        "contains",
        "anyone",
        "Tells which releases have a pull request, and whether that version or the reported build does",
        "查询哪些版本包含某个 PR，以及指定版本或报告中的版本是否包含它",
        syntax="#PR [VERSION]",
        example="#123 1.2.0",
        takes=("change", "build"),
        needs=1,
        mistaken_for=("has", "includes", "released"),
    ),
    Command(
        "wrong",
        "reporter",
        "Withdraws the diagnosis. From a maintainer, that match is never offered on this issue again",
        "撤回诊断。由维护者发出时，该匹配不会再出现在此 issue 中",
        syntax="[WHY]",
        takes_any_words=True,
        mistaken_for=("incorrect", "withdraw", "no"),
    ),
    Command(
        "reopen",
        "reporter",
        "Reopens an issue that a stale bot closed",
        "重新打开被 stale 机器人关闭的 issue",
        mistaken_for=("open", "unstale"),
    ),
    Command(
        "fixed-by",
        "triage",
        "Records the fix, so that the next such report is answered from it",
        "记录修复，之后的同类报告将据此得到回答",
        syntax="#PR|COMMIT|VERSION",
        example="#123",
        takes=("fix",),
        needs=1,
        mistaken_for=("fix", "fixed", "fixed-in", "resolved"),
    ),
    Command(
        "duplicate",
        "triage",
        "Records the original issue, so that the next such report is answered from it",
        "记录原始 issue，之后的同类报告将据此得到回答",
        syntax="#ISSUE",
        example="#123",
        takes=("issue",),
        needs=1,
        mistaken_for=("dup", "dupe", "same"),
    ),
    Command(
        "keep-open",
        "triage",
        "Holds the issue against the stale bot",
        "防止 stale 机器人关闭此 issue",
        mistaken_for=("keep", "hold", "pin"),
    ),
    Command(
        "mute",
        "triage",
        "Silences fixtrail on this issue",
        "让 fixtrail 不再在此 issue 中发言",
        mistaken_for=("stop", "quiet", "silence", "ignore", "off"),
    ),
    Command("unmute", "triage", "Lets it speak again", "恢复发言", mistaken_for=("resume", "on")),
    Command("help", "anyone", "Lists these commands", "列出这些命令", takes_any_words=True, mistaken_for=("帮助",)),
)
COMMANDS = {command.name: command for command in _ALL}


def as_markdown(language: Language) -> str:
    return render("behaviours/commands/templates/table.md.j2", commands=_ALL, language=language)
