"""What to tell a reporter about a fix, whichever check found it: the news, and how to get it."""

from bot.checks.advice import copy_command, get_commit, get_release, version_command
from bot.checks.finding import FoundFix
from bot.checks.inquiry import Inquiry
from bot.render.evidence import each_told, name_of_build
from bot.render.wording import Message, Wording
from bot.verdicts import Verdict
from index.code.facts import Build

_say = Wording(__name__)
PROMISE = _say("will-tell")


def news_of_fix(inquiry: Inquiry, verdict: Verdict, fix: FoundFix) -> Message:
    """The first paragraph: the verdict in bold, and what it means for their build."""
    installed = inquiry.having(fix.package)
    build, package = installed.build, installed.codebase.title
    running, by = name_of_build(build), names_of(fix)
    first = fix.first_release
    release = _say("nightly", day=first) if first and first.isdigit() else f"{package} {first}"
    match verdict:
        case "upgrade":
            move = _say("move-to", target=fix.target) if fix.target != first else None
            return _say(verdict, release=release, theirs=their_build(inquiry, fix.package), move=move)
        case "unreleased" if not installed.trees.releases:
            merged = _say("merged-on", day=fix.merged_at.date()) if fix.merged_at else None
            return _say("no-releases", by=by, merged=merged, theirs=their_build(inquiry, fix.package))
        case "wrong-install":
            folder = _say("in-folder", folder=build.folder) if build.folder else None
            source = _dated_by(inquiry)
            return _say(verdict, package=package, stated=build.stated, running=running, folder=folder, source=source)
        case "has-fix":
            return _say(
                verdict, running=_say("and-theirs", theirs=their_build(inquiry, fix.package)) if running else None
            )
        case "need-version" if not first:
            merged = _say("merged-on", day=fix.merged_at.date()) if fix.merged_at else None
            if fix.containment and fix.containment.answer == "lacks":
                return _say("need-release", by=by, merged=merged, theirs=their_build(inquiry, fix.package))
            return _say("need-version-and-release", by=by, merged=merged)
    return _say(verdict, release=release, by=by, promise=PROMISE)


def how_to_get(inquiry: Inquiry, verdict: Verdict, fix: FoundFix) -> Message | None:
    """The reporter's next step, in the way that they installed, for each package that lacks the fix."""
    step = _step(inquiry, verdict, fix)
    for other in fix.others:
        release = _say("other-released", release=other.first_release) if other.first_release else _say("other-waits")
        more = _step(inquiry, "upgrade" if other.first_release else "unreleased", other)
        step = _say("also-in", step=step, package=inquiry.having(other.package).package, release=release, more=more)
    return step


def _step(inquiry: Inquiry, verdict: Verdict, fix: FoundFix) -> Message | None:
    build = inquiry.having(fix.package).build
    match verdict:
        case "upgrade" if fix.target:
            is_in_latest = fix.containment is None or fix.containment.latest_has_fix
            return get_release(inquiry, fix.package, fix.target, is_in_latest=is_in_latest, commit=fix.commit).block
        case "unreleased":
            return get_commit(inquiry, fix.package, fix.commit, names_of(fix)).block
        case "wrong-install" if build.needs_restart:
            return _say("restart")
        case "wrong-install":
            command = copy_command(inquiry, fix.package)
            return _say("find-copy" if command else "find-program", command=command)
        case "need-version" if fix.first_release and build.stated:
            return _say("try-release", stated=build.stated, target=fix.target)
        case "need-version" if fix.first_release:
            command = version_command(inquiry, fix.package) or ""
            key = "print-version" if command.startswith("python") else "print-commit" if command else "tell-version"
            return _say(key, command=command, target=fix.target)
    return None


def their_build(inquiry: Inquiry, package: str | None = None) -> Message:
    """ "You are running 1.2.0", or no more than the evidence bears out where the failure does not fit that."""
    build = inquiry.having(package).build
    running = _say("of-package", package=package, running=name_of_build(build)) if package else name_of_build(build)
    if not build.stated or build.agreement == "contradicts":
        return _say("traceback-from", running=running, source=_dated_by(inquiry))
    return _say("reported" if _is_in_doubt(build) else "running", running=running)


def _dated_by(inquiry: Inquiry) -> Message:
    failure = inquiry.report.failure
    return _say("traceback" if failure and failure.frames else "error")


def _is_in_doubt(build: Build) -> bool:
    """Whether the evidence says that any frame does not fit the stated version."""
    return build.is_disputed or any(each.kind == "some-frames-fit" for each in build.evidence)


def names_of(fix: FoundFix) -> Message:
    return _say("changes", names=fix.names)


def steps_behind(inquiry: Inquiry, fix: FoundFix) -> list[Message]:
    """How the build was identified, and how the fix was looked for in it."""
    installed = inquiry.having(fix.package)
    steps = each_told(installed.build.evidence)
    if fix.upstream:  # The evidence spells its numbers as if they were this repository's.
        return [*steps, _say("looked-upstream", by=names_of(fix), package=installed.package)]
    return each_told([*installed.build.evidence, *(fix.containment.evidence if fix.containment else ())])
