"""Whose turn an issue is: from its conversation, its labels, its fix and its diagnosis."""

from datetime import datetime

from bot.settings.repository import RepositorySettings
from bot.stale.conversation import Party, Turn, turn_in_conversation
from index.knowledge import Knowledge
from index.threads.model import Thread

__all__ = ["Party", "Turn", "whose_turn"]


def whose_turn(
    knowledge: Knowledge, thread: Thread, moment: datetime | None = None, settings: RepositorySettings | None = None
) -> Turn:
    """With a `moment`, only what existed then is used."""
    thread = thread.as_of(moment)
    return turn_in_conversation(thread, knowledge.maintainers(moment), knowledge.repository.name, knowledge.package)
