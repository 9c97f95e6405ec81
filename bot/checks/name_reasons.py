"""The reasons for which `name` says nothing: the error is another's, or a true story does not bear on it."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from posixpath import dirname

from bot.checks.inquiry import Inquiry
from bot.checks.installed import Installed
from index.code.layout import is_installed
from index.code.trees import Tree
from index.code.versions import release_order, version_of
from index.crash.blame import installed_module
from index.names.probe import Probe, UnreadableSource, lines_with
from index.names.python.programs import fits_usage, is_own_program, spells_message
from index.names.reading import IMPORTS, MEMBERS, VALUES, Name, asking_frame, imported_as
from index.names.story import NameStory
from index.search.generic import error_behind
from signatures.facts import Frame

RECENT = timedelta(days=120)
"""With the build unknown, only a name this new is likely to be missing from it."""
_LONG_AGO = timedelta(days=365)
# These do not name one thing that could be said to be missing or gone.
_ONLY_ADDED = ("argument-count", "required-argument", "model-family", "feature")
_HINT = re.compile(r"Did you mean:? '(\w+)'\?")


@dataclass(frozen=True, slots=True)
class Lookup:
    """One name, and one package in which to look for it."""

    inquiry: Inquiry
    installed: Installed
    probe: Probe
    is_printed_here: bool = False
    """A statement of the repository can have printed the error."""

    @property
    def name(self) -> Name:
        return self.probe.name

    @property
    def tree(self) -> Tree | None:
        """The reporter's version, or else the newest."""
        return failing_tree(self.installed)

    @property
    def frames(self) -> tuple[Frame, ...]:
        failure = self.inquiry.report.failure
        return failure.frames if failure else ()

    @property
    def caller(self) -> Frame | None:
        """The frame whose code asks for the name. None for a flag or a value, which the reporter supplies."""
        failure = self.inquiry.report.failure
        return asking_frame(failure, self.name) if failure and self.name.kind in IMPORTS + MEMBERS else None

    @property
    def is_own_call(self) -> bool:
        return self.caller is not None and self.is_ours(self.caller)

    def is_ours(self, frame: Frame) -> bool:
        return self.installed.trees.layout.find_module(frame) is not None


def failing_tree(installed: Installed) -> Tree | None:
    """The reporter's version, or else the newest."""
    return next(reversed(installed.trees.of_build(installed.build)), None) or newest_tree(installed)


def newest_tree(installed: Installed) -> Tree | None:
    trees = installed.trees
    return trees.default_branch() or next((trees.release(each.version) for each in trees.releases[-1:]), None)


def source_of_owner(inquiry: Inquiry, name: Name) -> str:
    """The dotted name under which the crashing file, or else the reporter's code, imports a class or a function."""
    if name.kind not in MEMBERS:
        return ""
    word = (name.qualifier or name.owner or "").partition(".")[0]
    imported = imported_as(word, "\n".join(inquiry.site.source.lines)) if inquiry.site else None
    return imported or name.qualifier or ""


def why_not_ours(lookup: Lookup) -> str | None:
    """Why the error is not about this package's code. Asked before the history is read."""
    return next((reason for reason, holds in _NOT_OURS.items() if holds(lookup)), None)


def why_not_told(lookup: Lookup, story: NameStory) -> str | None:
    """Why what became of the name does not explain this failure."""
    rows = (row for row in _NOT_TOLD if story.change in row[0].split())
    return next((reason for _, reason, holds in rows if holds(lookup, story)), None)


# Whose error it is


def _is_shadowed(lookup: Lookup) -> bool:
    """The error names a file that no version has, or one beside the reporter's script."""
    path, start = lookup.name.path, (lookup.name.module or "").replace(".", "/")
    failure, layout = lookup.inquiry.report.failure, lookup.installed.trees.layout
    if path is None:
        return failure is not None and "consider renaming" in failure.message
    known = [each for each in (f"{start}.py", f"{start}/__init__.py") if f"/{path}".endswith(f"/{each}")]
    if not known or is_installed(dirname(path)):
        return not known
    if not layout.paths_of(known[0]):
        return True
    is_beside = any(dirname(frame.path) == dirname(path.removesuffix(known[0]) + "x") for frame in lookup.frames[:1])
    is_checkout = any(lookup.is_ours(frame) or layout.find_path(frame) for frame in lookup.frames)
    return is_beside and not is_checkout and lookup.inquiry.report.environment.install != "checkout"


def _is_circular(lookup: Lookup) -> bool:
    start, layout = (lookup.name.module or "").replace(".", "/"), lookup.installed.trees.layout
    running = {layout.find_module(frame) for frame in lookup.frames[:-1] if frame.function == "<module>"}
    return lookup.name.kind in ("import", "module-attribute") and not running.isdisjoint(
        (f"{start}.py", f"{start}/__init__.py")
    )


def _failed_to_load(lookup: Lookup) -> bool:
    failure = lookup.inquiry.report.failure
    return bool(failure and error_behind(failure, lookup.inquiry.question.text))


def _is_imported_from_elsewhere(lookup: Lookup) -> bool:
    """Whether the crashing file imports the name's owner from another package."""
    source, installed = source_of_owner(lookup.inquiry, lookup.name), lookup.installed
    is_foreign = source.partition(".")[0] not in ("", *installed.trees.layout.roots)
    return is_foreign and source != lookup.name.qualifier and not installed.codebase.is_dependency


def _is_another_program(lookup: Lookup) -> bool:
    name, tree = lookup.name, lookup.tree
    if name.is_native or name.kind not in ("flag", "command", "choice") or tree is None:
        return False
    if name.program is None and name.kind != "choice":
        return any(installed_module(frame.path) for frame in lookup.frames) and not any(
            map(lookup.is_ours, lookup.frames)
        )
    if name.program is None:
        return False
    fits = fits_usage(lookup.inquiry.question.body, name.program, tree)
    if fits is None:
        return not (name.listed or is_own_program(name.program, tree, lookup.installed.package))
    return not fits


def _is_refused_elsewhere(lookup: Lookup) -> bool:
    """A model or a value, whose error no frame and no statement shows to be the package's."""
    name, frames = lookup.name, [frame for frame in lookup.frames if frame.language == "python"]
    failure = lookup.inquiry.report.failure
    if name.kind not in VALUES or name.package or name.program or failure is None:
        return False
    if frames and installed_module(frames[-1].path) and not lookup.is_ours(frames[-1]):
        return not name.is_native or not any(map(lookup.is_ours, frames))
    is_raised = (
        bool(frames) and lookup.is_ours(frames[-1]) and (frames[-1].source or "raise").startswith(("raise", "assert"))
    )
    if lookup.is_printed_here or is_raised or name.listed or name.is_native:
        return False
    return not (lookup.tree and spells_message(failure.message, lookup.tree))


_NOT_OURS: dict[str, Callable[[Lookup], bool]] = {
    "Another file of the same name hides the package's module.": _is_shadowed,
    "The module was still being imported, so it may define the name further down.": _is_circular,
    "A warning says that the module failed to load, which is why it lacks the name.": _failed_to_load,
    "The error comes from a destructor, after something else had failed.": lambda lookup: any(
        frame.function == "__del__" for frame in lookup.frames
    ),
    "The crashing file takes the name's owner from another package.": _is_imported_from_elsewhere,
    "Another program refused the argument.": _is_another_program,
    "Nothing shows that this package refused the value.": _is_refused_elsewhere,
}


# Whether the story bears on the failure


def _may_be_a_namesake(lookup: Lookup, story: NameStory) -> bool:
    """Whether the owner may be another package's.

    Two packages may each have a `load()`, but hardly a longer name with the very keyword that changed in ours.
    """
    is_distinctive = "_" in (lookup.name.owner or "").strip("_") and bool(story.turn or story.instead)
    return not (lookup.probe.is_owner_certain or lookup.is_own_call or (is_distinctive and story.change != "present"))


def _is_another_class(lookup: Lookup, story: NameStory) -> bool:
    """Whether foreign code has the object as `self`, or Python suggests a member that our class cannot have."""
    caller, failure, tree = lookup.caller, lookup.inquiry.report.failure, lookup.tree
    if lookup.name.kind not in MEMBERS or failure is None or tree is None:
        return False
    hint = _HINT.search(failure.message)
    is_self = (
        caller
        and not lookup.is_own_call
        and re.search(rf"(?<![\w.])self\.{lookup.name.subject}\b", caller.source or "")
    )
    with suppress(UnreadableSource):
        is_other = (is_self and lookup.name.kind == "attribute") or (
            hint and hint[1] not in lookup.probe.neighbours(tree)
        )
        return bool(is_other) and not lookup.probe.gaps(tree)
    return True


def _has_release(lookup: Lookup, story: NameStory) -> bool:
    build = lookup.installed.build
    stated = version_of(build.stated or "") if build.agreement != "contradicts" else None
    release = version_of(story.release or "")
    if stated is None:
        return False
    if release is None:
        return not (build.releases or build.commits or build.stretches)
    return stated >= release and not (stated.is_devrelease and build.stretches)


def _is_old_news(lookup: Lookup, story: NameStory) -> bool:
    release = story.turn.after.release if story.turn else None
    since = story.commit.date if story.commit else release.date if release else None
    is_old = since is None or lookup.inquiry.now - since > RECENT
    return not story.is_proved and (is_old or lookup.name.kind in MEMBERS)


def _went_long_ago(lookup: Lookup, story: NameStory) -> bool:
    """Whether a refused value was dropped so long before their build that going back is no cure."""
    history, tree = lookup.installed.trees.history, lookup.tree
    if lookup.name.kind not in VALUES or story.instead or not (history and story.commit and tree and tree.commit):
        return False
    return history[tree.commit].date - story.commit.date > _LONG_AGO


def _skips_unread_releases(lookup: Lookup, story: NameStory) -> bool:
    published, turn = lookup.installed.codebase.published, story.turn
    if published is None or turn is None or not (turn.before.release and turn.after.release) or turn.after.commit:
        return False
    ends = (release_order(each.version) for each in (turn.before.release, turn.after.release))
    return published.has_unread_between(*ends)


def _is_only_mentioned(lookup: Lookup, story: NameStory) -> bool:
    """A library refused a model type, and the project has come to name it, but brings no configuration for it."""
    name, turn = lookup.name, story.turn
    if not name.package or lookup.installed.package == name.package or turn is None:
        return False
    word = re.escape(name.subject)
    defines = re.compile(rf"""model_type\b.{{0,9}}[^=!]= *['"]{word}['"]|\b{word}['"]?\s*[:=,]\s*['"]?\w+Config\b""")
    lines = lines_with(turn.after, name.subject, lambda path: turn.after.layout.module_of(path) is not None)
    return not any(defines.search(line) for _, line in lines)


def _has_seen_it(lookup: Lookup, story: NameStory) -> bool:
    """Whether a request links to this repository's code for the model, and so asks for more than is there."""
    inquiry = lookup.inquiry
    link = f"/{inquiry.knowledge.repository.name}/blob/"
    lines = inquiry.question.body.splitlines() if inquiry.report.failure is None else []
    return any(link in line and lookup.name.subject in line for line in lines)


def _is_unsure_owner(lookup: Lookup, story: NameStory) -> bool:
    is_library_call = lookup.caller is not None and installed_module(lookup.caller.path) is not None
    name, is_dependency = lookup.name, lookup.installed.codebase.is_dependency
    is_unnamed = name.kind in ("flag", "command") and not name.program and not lookup.is_printed_here
    return is_dependency or bool(name.package) or is_library_call or (is_unnamed and not story.instead)


def _is_not_just_stated(lookup: Lookup, story: NameStory) -> bool:
    is_stated = lookup.installed.build.agreement == "stated-only" and lookup.inquiry.report.failure is not None
    return not is_stated or lookup.name.is_native


_NOT_TOLD: list[tuple[str, str, Callable[[Lookup, NameStory], bool]]] = [
    ("added removed absent present", "The function may be another package's namesake.", _may_be_a_namesake),
    ("added removed absent present", "The error is about another class of the same name.", _is_another_class),
    ("added removed", "A release in between was published without a wheel.", _skips_unread_releases),
    (
        "added",
        "The package's own code asks for the name, and may be newer than the stated version.",
        lambda lookup, _: lookup.is_own_call and lookup.inquiry.site is None,
    ),
    (
        "added",
        "The traceback fits no published code.",
        lambda lookup, _: lookup.installed.build.agreement == "patched",
    ),
    ("added", "The stated version is no older than the release that brought the name.", _has_release),
    (
        "added absent",
        "The clone was not fetched lately, so it may lack the newest commits and releases.",
        lambda lookup, story: lookup.installed.trees.may_miss_releases and not (story.release or story.instead),
    ),
    ("added", "The build is unknown, and may well have the name.", _is_old_news),
    ("removed", "The value went over a year before their build, so theirs may be a namesake.", _went_long_ago),
    ("added", "The reporter has seen the code that has the name.", _has_seen_it),
    ("added", "The model type is a library's, and the project does not define it.", _is_only_mentioned),
    (
        "removed absent present",
        "The error names no one thing that could be missing.",
        lambda lookup, _: lookup.name.kind in _ONLY_ADDED,
    ),
    (
        "removed absent present",
        "The package's own code asks for the name, so the reporter has nothing to change.",
        lambda lookup, _: lookup.is_own_call,
    ),
    ("absent", "The name may be meant for another package or another version of it.", _is_unsure_owner),
    ("present", "The source has the name, which does not prove that other code ran.", _is_not_just_stated),
]
