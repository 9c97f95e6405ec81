"""`name`: the error asks for an import, a keyword, a flag or a model that the running code does not have."""

from collections.abc import Iterator

from bot.checks.finding import Finding, Skipped
from bot.checks.inquiry import Inquiry
from bot.checks.installed import Installed
from bot.checks.name_text import absent, added, listed, present, removed
from index.code.codebase import Codebase
from index.code.facts import Build
from index.code.versions import version_of
from index.crash.blame import distributions_of, installed_module, suspects
from index.crash.python_nodes import imports_of
from index.names.model_requests import listed_model, requested_architectures
from index.names.reading import Name, calling_frames, names_in
from index.names.story import Story, story_of
from signatures.facts import Frame

_MEMBERS = ("attribute", "keyword", "argument-count", "required-argument")
_MODELS = ("architecture", "model-type")
# These do not name one thing that could be said to be missing or gone.
_ONLY_ADDED = ("argument-count", "required-argument", "model-family", "feature")
_MOST_DEPENDENCIES = 2


def name(inquiry: Inquiry) -> Iterator[Finding | Skipped]:
    report = inquiry.report
    for wanted in names_in(report) or requested_architectures(report):
        for codebase in _possible_owners(inquiry, wanted):
            installed = inquiry.installed(codebase)
            story = story_of(wanted, installed.build, installed.trees)
            if story and (finding := _judged(inquiry, wanted, installed, story)):
                yield finding
                return
    tip = inquiry.main.trees.default_branch()
    if tip and (model := listed_model(report, tip)):
        yield from listed(inquiry, model)


def _possible_owners(inquiry: Inquiry, wanted: Name) -> Iterator[Codebase]:
    """The repository's own packages, then the dependencies that the error points to."""
    packages, failure, root = inquiry.knowledge.packages, inquiry.report.failure, wanted.dotted.partition(".")[0]
    if not wanted.package and not _is_foreign(inquiry, wanted):
        yield from (own for own in packages.own if not wanted.module or root in own.trees(inquiry.moment).layout.roots)
    if wanted.package:
        names = [wanted.package]
    elif wanted.module:
        names = distributions_of(root)
    else:
        names = suspects(failure, inquiry.site) if failure and wanted.kind in _MEMBERS else []
    for each in names[:_MOST_DEPENDENCIES]:
        if dependency := packages.dependency(each, inquiry.moment):
            yield dependency
    if wanted.package:  # A project can bring models of its own that the library does not know.
        yield packages.main


def _is_foreign(inquiry: Inquiry, wanted: Name) -> bool:
    """Whether the crashing file takes the owner from another package, whatever namesake ours has."""
    site, owner = inquiry.site, (wanted.owner or "").partition(".")[0]
    source = imports_of(site).get(owner) if site and wanted.kind in _MEMBERS else None
    return site is not None and bool(source) and str(source).partition(".")[0] not in ("", *site.tree.layout.roots)


def _judged(inquiry: Inquiry, wanted: Name, installed: Installed, story: Story) -> Finding | None:
    """A true story is told only where it bears on this failure."""
    build, caller = installed.build, _caller(inquiry)
    is_own_call = caller is not None and installed.trees.layout.find_module(caller) is not None
    is_for_user = wanted.kind not in ("module", "import", "module-attribute", *_MEMBERS)
    library = installed_module(caller.path) if caller else None
    # Two packages may each have a `load()`, but hardly a longer name whose keyword changed in ours.
    is_unmistakable = "_" in (wanted.owner or "").strip("_") and story.change in ("added", "removed")
    if not (story.is_public or is_own_call or is_unmistakable):
        return None
    if story.change == "added":
        # Code of ours that asks for the name may be the very change that brought it, unless its frame fits the build.
        may_be_newer = (is_own_call and inquiry.site is None) or (not story.is_proved and wanted.kind in _MEMBERS)
        is_doubtful = may_be_newer or _has_release(build, story) or build.agreement == "patched"
        return None if is_doubtful else added(inquiry, wanted, installed, story)
    if wanted.kind in _ONLY_ADDED or (is_own_call and not is_for_user):
        return None
    if story.change == "removed":
        return removed(inquiry, wanted, installed, story, None if is_for_user else caller)
    if story.change == "present":
        could_have_run = build.agreement == "stated-only" and inquiry.report.failure is not None
        return present(inquiry, wanted, installed, story) if could_have_run and not is_own_call else None
    if installed.codebase.is_dependency or wanted.package or (library and not is_for_user):
        return None
    is_certain_owner = wanted.kind in _MODELS or not is_for_user or _names_our_program(wanted, installed)
    return absent(inquiry, wanted, installed, story) if is_certain_owner else None


def _has_release(build: Build, story: Story) -> bool:
    """Whether the reporter's version is no lower than the one that is said to bring the name."""
    stated = version_of(build.stated or "") if build.agreement != "contradicts" else None
    release = version_of(story.release or "")
    if stated is None:
        return False
    if release is None:
        return not (build.releases or build.commits or build.stretches)
    return stated >= release and not (stated.is_devrelease and build.stretches)


def _caller(inquiry: Inquiry) -> Frame | None:
    failure = inquiry.report.failure
    return next(reversed(calling_frames(failure)), None) if failure else None


def _names_our_program(wanted: Name, installed: Installed) -> bool:
    """Whether it was this package that refused the flag or the value."""
    program = wanted.program or ""
    is_ours = program in (installed.package, *installed.trees.layout.roots)
    return bool(wanted.listed) or is_ours or (program.endswith(".py") and program != "__main__.py")
