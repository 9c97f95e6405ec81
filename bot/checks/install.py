"""The command that gets a reporter the fix, in the way that they installed."""

import re

from packaging.version import InvalidVersion, Version

from bot.checks.finding import FoundFix
from bot.checks.inquiry import Inquiry
from signatures import Report

_UPDATE_CHECKOUT = "git pull && pip install -e ."
_OTHER_LANGUAGE = re.compile(
    r"^(?:System|Microsoft|java)\.|\.(?:cs|java|kt|[jt]s)$|\b(?:C#|(?i:nuget|maven|gradle|npm)\b)"
)


def install_command(inquiry: Inquiry, fix: FoundFix) -> str | None:
    """None where no command is sure to be right: image tags and vendors' builds follow no common rule."""
    method = inquiry.report.environment.install or "pip"
    release, commit = fix.target, fix.commit
    if own := inquiry.settings.diagnosis.install.get(method if release else "unreleased"):
        return own.replace("{package}", inquiry.knowledge.package).replace("{version}", release or commit or "")
    if _is_another_language(inquiry.report):
        return None
    if method == "checkout":
        return _UPDATE_CHECKOUT
    if method != "pip":
        return None
    if release is None:
        return f'pip install -U "git+{inquiry.knowledge.repository.url}.git@{commit[:12]}"' if commit else None
    package = _installed_name(inquiry)
    # A development build can outrank the release that has its fix, and then `-U` would leave it in place.
    if _outranks(inquiry.build.stated, release):
        return f'pip install "{package}=={release}"'
    return f'pip install -U "{package}>={release}"'


def _installed_name(inquiry: Inquiry) -> str | None:
    """A build for one kind of device must be upgraded under its own name."""
    packages, own = inquiry.report.environment.packages, inquiry.knowledge.package
    stated = packages.get(own or "")
    builds = [name for name, each in packages.items() if stated and each.version == stated.version]
    return next((name for name in builds if name.startswith(f"{own}-")), own)


def _is_another_language(report: Report) -> bool:
    """A project can ship for several, and pip serves only one."""
    failure = report.failure
    if failure and any(frame.language == "python" and frame.file.endswith(".py") for frame in failure.frames):
        return False
    shown = [failure.type or "", *(frame.file for frame in failure.frames)] if failure else []
    return any(map(_OTHER_LANGUAGE.search, [report.title, report.prose, *shown]))


def _outranks(stated: str | None, release: str) -> bool:
    try:
        return stated is not None and Version(stated) >= Version(release)
    except InvalidVersion:
        return False
