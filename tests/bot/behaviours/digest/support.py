"""Digests of trackers that a test writes. Day 0 is a Monday, so days 14 to 20 are one week."""

from bot.behaviours.digest.build import build_digest
from bot.behaviours.digest.survey import Survey
from bot.behaviours.digest.week import week_to_show
from bot.settings.repository import RepositorySettings
from index.threads.model import Actor
from tests.support.threads import day, issue


def survey_on(knowledge, on, **settings):
    settings, now = RepositorySettings(**settings), day(2000)
    return Survey(knowledge, settings, week_to_show(day(on).date(), settings.digest, now), now)


def sections_on(knowledge, on, **settings):
    return {section.key: section for section in build_digest(survey_on(knowledge, on, **settings)).sections}


def numbers(section):
    return [line.number for line in section.lines]


def user(number):
    return Actor(f"user-{number}")


def crash(error, function="forward"):
    frame = f'  File "/env/site-packages/tinyserve/model.py", line 3, in {function}\n    step()'
    return f"```\nTraceback (most recent call last):\n{frame}\n{error}\n```"


def crashes(error, days, *, first=100, **fields):
    """One issue on each of those days, each by another person."""
    return [issue(n, f"Crash {n}", crash(error), on=on, author=user(n), **fields) for n, on in enumerate(days, first)]
