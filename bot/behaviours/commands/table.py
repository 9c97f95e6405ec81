"""Every command. The parser, the help and the table in docs/commands.md all follow from this."""

from dataclasses import dataclass
from typing import Literal

from bot.behaviours.commands.arguments import Kind
from bot.render.wording import Wording
from signatures.facts import Language

Who = Literal["anyone", "reporter", "triage"]


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    who: Who
    """The least that it takes: `reporter` admits triage too."""
    syntax: str = ""
    example: str = ""
    takes: tuple[Kind, ...] = ()
    """The kinds of argument, in order. All but the first `needs` may be left out."""
    needs: int = 0
    takes_any_words: bool = False
    allows_remarks: bool = False
    """Plain words beside the arguments are passed over, as in "bad, still garbage"."""
    mistaken_for: tuple[str, ...] = ()
    """Words that people try in its place. They get a suggestion."""
    works_on_pulls: bool = False

    @property
    def usage(self) -> str:
        return f"/fixtrail {self.name} {self.syntax}".strip()


_ALL = (
    Command("diagnose", "anyone", mistaken_for=("check", "recheck", "retry", "analyze", "search", "诊断")),
    Command(
        "contains",
        "anyone",
        syntax="#PR [VERSION]",
        example="#123 1.2.0",
        takes=("change", "build"),
        needs=1,
        mistaken_for=("has", "includes", "released"),
        works_on_pulls=True,
    ),
    Command("right", "triage", syntax="[WHY]", takes_any_words=True, mistaken_for=("correct", "yes", "confirm")),
    Command("wrong", "reporter", syntax="[WHY]", takes_any_words=True, mistaken_for=("incorrect", "withdraw", "no")),
    Command("reopen", "reporter", mistaken_for=("open", "unstale")),
    Command(
        "bisect",
        "reporter",
        syntax="[GOOD] [BAD]",
        example="1.2.0 1.3.0",
        takes=("build", "end"),
        mistaken_for=("regression", "二分"),
    ),
    *(
        Command(answer, "reporter", syntax="[BUILD]", example="1.2.0", takes=("build",), allows_remarks=True)
        for answer in ("good", "bad", "skip")
    ),
    Command("undo", "reporter", mistaken_for=("back", "撤销")),
    Command(
        "caused-by",
        "triage",
        syntax="#PR|COMMIT",
        example="#123",
        takes=("change",),
        needs=1,
        mistaken_for=("cause", "culprit", "broken-by", "regressed-by"),
    ),
    Command(
        "fixed-by",
        "triage",
        syntax="#PR|COMMIT|VERSION",
        example="#123",
        takes=("fix",),
        needs=1,
        mistaken_for=("fix", "fixed", "fixed-in", "resolved"),
    ),
    Command(
        "duplicate",
        "triage",
        syntax="#ISSUE",
        example="#123",
        takes=("issue",),
        needs=1,
        mistaken_for=("dup", "dupe", "same"),
    ),
    Command("keep-open", "triage", mistaken_for=("keep", "hold", "pin")),
    Command("snooze", "triage", syntax="[DAYS]", example="14", takes=("days",), mistaken_for=("later", "defer")),
    Command("mute", "triage", mistaken_for=("stop", "quiet", "silence", "ignore", "off")),
    Command("unmute", "triage", mistaken_for=("resume", "on")),
    Command("help", "anyone", takes_any_words=True, mistaken_for=("帮助",), works_on_pulls=True),
)
COMMANDS = {command.name: command for command in _ALL}


def as_markdown(language: Language) -> str:
    say = Wording(__name__)
    rows = [(each.usage.replace("|", "\\|"), say(each.who), say(each.name)) for each in _ALL]
    lines = (f"| `{usage}` | {who.text(language)} | {what.text(language)} |" for usage, who, what in rows)
    return "\n".join([say("heading").text(language), "|---|---|---|", *lines])
