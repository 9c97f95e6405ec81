"""The command that gets a reporter the fix, in the way that they installed."""

from packaging.version import InvalidVersion, Version

from bot.diagnosis.result import Diagnosis
from bot.diagnosis.settings import DiagnosisSettings
from index.store.repositories import Repository

_UPDATE_CHECKOUT = "git pull && pip install -e ."


def target_release(diagnosis: Diagnosis) -> str | None:
    fix = diagnosis.fix
    if fix is None:
        return None
    return (fix.containment.recommended if fix.containment else None) or fix.first_release


def install_command(diagnosis: Diagnosis, repository: Repository, settings: DiagnosisSettings) -> str | None:
    """None where no command is sure to be right: image tags and vendors' builds follow no common rule."""
    method = diagnosis.report.environment.install or "pip"
    release = target_release(diagnosis)
    commit = diagnosis.fix.commit if diagnosis.fix else None
    if own := settings.install.get(method if release else "unreleased"):
        return own.replace("{package}", diagnosis.package or "").replace("{version}", release or commit or "")
    if method == "checkout":
        return _UPDATE_CHECKOUT
    if method != "pip":
        return None
    if release is None:
        return f'pip install -U "git+{repository.url}.git@{commit[:12]}"' if commit else None
    package = _installed_name(diagnosis)
    # A development build can outrank the release that has its fix, and then `-U` would leave it in place.
    if _outranks(diagnosis.build.stated, release):
        return f'pip install "{package}=={release}"'
    return f'pip install -U "{package}>={release}"'


def _installed_name(diagnosis: Diagnosis) -> str | None:
    """A build for one kind of device must be upgraded under its own name."""
    builds = (f"{diagnosis.package}-{device}" for device in ("gpu", "cpu"))
    return next((name for name in builds if name in diagnosis.report.environment.packages), diagnosis.package)


def _outranks(stated: str | None, release: str) -> bool:
    try:
        return stated is not None and Version(stated) >= Version(release)
    except InvalidVersion:
        return False
