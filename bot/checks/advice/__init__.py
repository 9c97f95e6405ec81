"""Builds every piece of advice about what to install, from how this person installed, their Python and their hardware.

No check writes a command that installs something. It says here what it has proved, and shows the `InstallAdvice`.
"""

from bot.checks.advice.steps import (
    InstallAdvice,
    can_be_met,
    copy_command,
    fresh_clone,
    get_commit,
    get_latest,
    get_release,
    get_requirements,
    go_back,
    match_binary,
    meet_requirement,
    reinstall,
    version_command,
)

__all__ = [
    "InstallAdvice",
    "can_be_met",
    "copy_command",
    "fresh_clone",
    "get_commit",
    "get_latest",
    "get_release",
    "get_requirements",
    "go_back",
    "match_binary",
    "meet_requirement",
    "reinstall",
    "version_command",
]
