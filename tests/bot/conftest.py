"""The fake GitHub and the bot that serves it, for every test of this package."""

from tests.support.fake_github.fixtures import github
from tests.support.live_bot import bot, tracker

__all__ = ["bot", "github", "tracker"]
