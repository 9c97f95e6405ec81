"""The command that gets a reporter the fix, in the way that they installed."""

import re
import shlex
from urllib.parse import quote

from packaging.version import InvalidVersion, Version

from bot.checks.finding import FoundFix
from bot.checks.inquiry import Inquiry
from index.code.versions import read_label
from signatures import Report
from signatures.environment.names import without_flavour

_OTHER_LANGUAGE = re.compile(
    r"^(?:System|Microsoft|java)\.|\.(?:cs|java|kt|[jt]s)$|\b(?:C#|(?i:nuget|maven|gradle|npm)\b)"
)


def install_command(inquiry: Inquiry, fix: FoundFix) -> str | None:
    """None where no command is sure to be right: image tags and vendors' builds follow no common rule."""
    installed = inquiry.having(fix.package)
    is_dependency = installed.codebase.is_dependency
    method = "pip" if is_dependency else inquiry.report.environment.install or "pip"
    release, commit, folder = fix.target, fix.commit, installed.codebase.folder
    if is_dependency:
        commit = None
    elif own := inquiry.settings.diagnosis.install.get(method if release else "unreleased"):
        return own.replace("{package}", installed.package).replace("{version}", release or commit or "")
    if _is_another_language(inquiry.report):
        return None
    if method == "checkout":
        return f"git pull && pip install -e {shlex.quote(f'./{folder}'.rstrip('/'))}"
    if method != "pip":
        return None
    if release is None:
        return _from_git(inquiry.knowledge.repository.url, folder, commit) if commit else None
    label = read_label(release)
    if label is None or label.is_bare_day or label.text.startswith("b"):
        return None  # A build number or a date is no version on a package index.
    package = _installed_name(inquiry.report, installed.package)
    # `-U` takes the highest release, and leaves a development build that outranks it in place.
    if _outranks(installed.build.stated, release) or (fix.containment and not fix.containment.latest_has_fix):
        return f'pip install "{package}=={release}"'
    return f'pip install -U "{package}>={release}"'


def _from_git(url: str, folder: str, commit: str) -> str:
    subdirectory = f"#subdirectory={quote(folder.rstrip('/'))}" if folder else ""
    return f'pip install -U "git+{url}.git@{commit[:12]}{subdirectory}"'


def _installed_name(report: Report, own: str) -> str:
    """A build for one kind of device must be upgraded under its own name. A plug-in is another package."""
    packages = report.environment.packages
    stated = packages.get(own)
    builds = [name for name, each in packages.items() if stated and each.version == stated.version]
    return next((name for name in builds if name != own and without_flavour(name) == own), own)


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
