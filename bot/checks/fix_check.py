"""What one fix means for one reporter."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from bot.checks.finding import FoundFix
from bot.checks.inquiry import Inquiry
from bot.checks.installed import Installed
from bot.verdicts import VERDICTS, Verdict
from index.code.codebase import Codebase
from index.code.facts import Build, Containment, Fix
from index.code.versions import read_label, release_order
from index.git.commits import Commit
from index.threads.resolution import Source

# If the build is unknown, a fix older than this is not mentioned: the build most likely has it.
_WORTH_ASKING_WITH_RELEASE = timedelta(days=365)
_WORTH_ASKING_WITHOUT_RELEASE = timedelta(days=60)
_HIGHEST_USUAL_MAJOR = 10


@dataclass(frozen=True, slots=True)
class FixCheck:
    verdict: Verdict
    reason: str
    fix: FoundFix | None = None
    open_pulls: tuple[int, ...] = ()


def check_fix(inquiry: Inquiry, fix: Fix, named_by: Source | None = None) -> FixCheck:
    """What a fix means for the reporter's build. A fix that is in several packages is needed in each of them."""
    codebases = inquiry.knowledge.packages.fixed_by(fix, inquiry.moment)
    if not codebases:
        return FixCheck("none", "its fix is in a project whose code is not at hand")
    checks = [_check_in(inquiry, inquiry.installed(codebase), fix, named_by) for codebase in codebases]
    lacking = [check for check in checks if check.fix and VERDICTS[check.verdict].lacks_fix]
    if not lacking:
        return next((check for check in checks if check.verdict != "has-fix"), checks[0])
    first, *others = sorted(lacking, key=lambda check: check.verdict != "unreleased")
    return replace(first, fix=first.fix and replace(first.fix, others=tuple(each.fix for each in others if each.fix)))


def check_commit(inquiry: Inquiry, commit: Commit) -> FixCheck:
    """For a change that was found in git."""
    if commit.pull is None:
        return check_fix(inquiry, Fix(commits=(commit.sha,)))
    return check_fix(inquiry, Fix((commit.pull,), merge_commits=((commit.pull, commit.sha),)))


def _check_in(inquiry: Inquiry, installed: Installed, fix: Fix, named_by: Source | None) -> FixCheck:
    codebase, build, moment = installed.codebase, installed.build, inquiry.moment
    package = None if codebase is inquiry.knowledge.codebase else installed.package
    is_its_version = fix.package == package or fix.package == installed.package
    if fix.version and not (is_its_version and _is_a_release(fix.version, codebase, build, moment)):
        fix = replace(fix, version=None)
    if not (fix.pulls or fix.commits or fix.version):
        return FixCheck("none", "the version that it names is no release of this package")
    status = codebase.status(fix, moment, example_version=build.stated)
    pulls = {} if fix.repository else inquiry.knowledge.threads.get_many(fix.pulls, moment)
    merges = [pull.merged_at for pull in pulls.values() if pull.merged_at]
    if status.reverted:
        return FixCheck("none", "its fix was reverted")
    all_merged = len(merges) == len(fix.pulls)
    if status.merged is False and fix.pulls and all_merged:
        return FixCheck("none", "its fix was merged, but is not on the default branch")
    if status.merged is False or (status.merged is None and not all_merged and not fix.version):
        # With no git and no stored pull request, it may have merged unseen.
        proposed = [n for n in fix.pulls if (pulls[n].state == "open" if n in pulls else status.merged is False)]
        return FixCheck(
            "none", "its fix is not known to be merged", open_pulls=() if fix.repository else tuple(proposed)
        )
    containment = codebase.contains(fix, build, moment, check_latest=True)
    first_release = containment.first_release or status.first_release
    commit = status.commit or next(iter(fix.commits), None)
    found = FoundFix(fix.pulls, commit, first_release, containment, named_by, max(merges, default=None), package)
    if fix.repository:
        upstream = [f"{fix.repository}#{pull}" for pull in fix.pulls] or [f"{fix.repository}@{(commit or '')[:9]}"]
        found = replace(found, pulls=(), commit=None, upstream=tuple(upstream))
    is_unreleased = status.is_unreleased and not _is_newer_than_known(build, codebase, moment)
    if containment.answer == "unknown":
        return _unknown_build(found, is_unreleased, build, moment or datetime.now(UTC))
    stated = _stated_containment(codebase, fix, build, moment)
    is_unreleased |= bool(status.merged) and not (codebase.releases(moment) or codebase.trees(moment).may_miss_releases)
    return FixCheck(*_known_build(containment, first_release, stated, is_unreleased), found)


def _is_newer_than_known(build: Build, codebase: Codebase, moment: datetime | None) -> bool:
    """Whether the stated release is above every tag and fits no older one, which shows that tags are missing."""
    stated = read_label(build.stated or "")
    if stated is None or stated.version is None or stated.is_development or build.releases or build.stretches:
        return False
    return all(release_order(release.version) < stated.version for release in codebase.releases(moment))


def _is_a_release(version: str, codebase: Codebase, build: Build, moment: datetime | None) -> bool:
    """Whether a named version is a release of this package, and not a plan or another package's version."""
    named, stated = read_label(version), read_label(build.stated or "")
    if named is None or named.version is None or named.day or named.is_development:
        return named is not None
    releases = [release_order(release.version) for release in codebase.releases(moment)]
    if releases and codebase.history:
        return named.version in releases
    known = [*releases, *([stated.version] if stated and stated.version else [])]
    majors = [each.major for each in known] or range(_HIGHEST_USUAL_MAJOR)
    return any(abs(named.version.major - major) <= 1 for major in majors)


def _known_build(
    containment: Containment, first_release: str | None, stated: Containment | None, is_unreleased: bool
) -> tuple[Verdict, str]:
    if containment.answer == "contains":
        return "has-fix", "the running code has the fix"
    if stated and stated.answer == "contains":
        return "wrong-install", "the stated version has the fix, but the traceback comes from code without it"
    if first_release:
        return "upgrade", f"the running code lacks the fix, and {first_release} has it"
    if is_unreleased:
        return "unreleased", "the running code lacks the fix, and no release has it"
    return "need-version", "the running code lacks the fix, and it is not known which release has it"


def _stated_containment(codebase: Codebase, fix: Fix, build: Build, moment: datetime | None) -> Containment | None:
    if build.agreement != "contradicts" or build.stated is None:
        return None
    return codebase.contains(fix, codebase.build_of(build.stated, moment), moment, check_latest=True)


def _unknown_build(found: FoundFix, is_unreleased: bool, build: Build, now: datetime) -> FixCheck:
    if build.agreement == "patched":
        return FixCheck("none", "the traceback fits no published code, so this is a fork or a patched copy")
    if is_unreleased and not found.first_release:
        return FixCheck("unreleased", "the fix is merged, and no release has it", found)
    stated, first = read_label(build.stated or ""), release_order(found.first_release or "")
    if found.first_release and stated and stated.version and not stated.is_development and stated.version >= first:
        return FixCheck("none", "the stated version is no older than the fix's release")
    fixed_at = found.merged_at or (found.named_by.created_at if found.named_by else None)
    worth_asking = _WORTH_ASKING_WITH_RELEASE if found.first_release else _WORTH_ASKING_WITHOUT_RELEASE
    if fixed_at is None or now - fixed_at > worth_asking:
        return FixCheck("none", "the running code cannot be told, and the fix is old enough to be in it")
    return FixCheck("need-version", "the fix is known, but the running code cannot be told", found)
