"""What a command is given, and what it answers."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal

from bot.behaviours.commands.table import Who
from bot.behaviours.context import Context
from bot.behaviours.follow.restraint import is_muted
from bot.diagnosis.command_lines import without_commands
from bot.github.reads import may_triage
from bot.outbox.actions import Action
from bot.render.wording import Wording
from bot.sync.catch_up import fetch_thread
from index.threads.model import Comment, Correction, Thread
from index.threads.speech import own_words
from signatures import parse_report
from signatures.facts import Language

phrase = Wording(f"{__package__}.replies")

Fate = Literal["done", "answered", "refused", "limited", "ignored"]
"""`done` needs no words, and `answered` has some. `limited` is the one over the rate that is told so."""


@dataclass(frozen=True, slots=True)
class Reply:
    fate: Fate
    reply: str | None = None
    actions: tuple[Action, ...] = ()


@dataclass(frozen=True)
class Call:
    """One person's comment with commands in it, or their edit of one."""

    context: Context
    thread: Thread
    comment: Comment
    login: str
    given_at: datetime

    @cached_property
    def has_triage(self) -> bool:
        return may_triage(self.context.github, self.context.repository.name, self.login)

    @property
    def is_reporter(self) -> bool:
        return self.login == self.thread.author.login

    @property
    def is_muted(self) -> bool:
        return is_muted(self.corrections())

    @cached_property
    def language(self) -> Language:
        """That of what this person has written here, and failing that, the issue's."""
        thread = self.thread
        theirs = [without_commands(each.body) for each in thread.comments if each.author.login == self.login]
        words = "\n".join(map(own_words, theirs[-3:])).strip()
        if words and not self.is_reporter:
            return parse_report(words).language
        return "zh" if parse_report(words).language == "zh" else parse_report(thread.body, thread.title).language

    def is_among(self, who: Who) -> bool:
        return who == "anyone" or (who == "reporter" and self.is_reporter) or self.has_triage

    def say(self, case: str, **values: object) -> str:
        return phrase(case, **values).text(self.language)

    def answer(self, case: str, **values: object) -> Reply:
        return Reply("answered", self.say(case, **values))

    def refuse(self, case: str, **values: object) -> Reply:
        return Reply("refused", self.say(case, **values))

    def corrections(self) -> list[Correction]:
        return self.context.knowledge.corrections.about(self.thread.number)

    def correct(self, kind: str, subject: str = "", *, at: datetime | None = None) -> None:
        correction = Correction(
            self.thread.number, kind, subject, self.login, self.has_triage, at or self.given_at, self.comment.id
        )
        self.context.knowledge.corrections.add(correction)

    def look_up(self, number: int) -> Thread | None:
        """GitHub is asked for one that is not stored: its delivery may still be in the queue."""
        context = self.context
        stored = context.knowledge.threads.get(number)
        return stored or fetch_thread(context.workspace, context.repository, context.github, number)
