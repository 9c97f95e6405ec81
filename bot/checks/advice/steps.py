"""The steps that a check can advise. `package` is None for the repository's main package."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice

from packaging.specifiers import SpecifierSet

from bot.checks.advice import commands
from bot.checks.advice.installation import InstalledCopy
from bot.checks.advice.releases import Bound, Obstacle, Shelf
from bot.checks.inquiry import Inquiry
from bot.render.wording import Message, Wording
from index.code.trees import Tree
from index.code.versions import read_label, release_order
from index.requirements.binding import binding_needs, python_required_by
from index.requirements.needs import spelled
from index.wheels.offer import admits_python

# Each release that is tried may cost a request to an index.
_MOST_TRIED = 12
_say = Wording(__name__)


@dataclass(frozen=True, slots=True)
class InstallAdvice:
    sentences: tuple[Message, ...] = ()
    command: str | None = None
    is_step: bool = True
    """False where the sentences only say why there is nothing to install."""

    @property
    def block(self) -> Message:
        """For a comment's body."""
        return _say("block", sentences=self.sentences, command=self.command)

    @property
    def inline(self) -> Message:
        """On one line, for a finding's `text`."""
        return _say("inline", sentences=self.sentences, command=self.command)

    def after(self, *sentences: Message | None) -> "InstallAdvice":
        return replace(self, sentences=(*filter(None, sentences), *self.sentences))


def get_release(
    inquiry: Inquiry, package: str | None, release: str, *, is_in_latest: bool = True, commit: str | None = None
) -> InstallAdvice:
    """How to get what came in `release`. `commit` is the change itself, for when no release can be installed."""
    installation = InstalledCopy.of(inquiry, package)
    shelf = Shelf(installation)
    later = shelf.finals(above=release) if is_in_latest else []
    good = [release, *(each for each in later if each == later[-1] or _follows(shelf, each, release, commit))]
    tried = good[:_MOST_TRIED] + good[_MOST_TRIED:][-1:]
    target = next((each for each in tried if not shelf.obstacle(each)), None)
    if target is None:
        return _blocked(installation, shelf, tried, commit)
    # `-U` takes the highest release that pip can install, and leaves a development build that outranks it in place.
    highest = next((each for each in islice(reversed(later), _MOST_TRIED) if not shelf.why_pip_refuses(each)), None)
    is_highest_good = highest is None or (highest in good and not shelf.obstacle(highest))
    is_open = is_in_latest and is_highest_good and not _outranks(installation.stated, target)
    advice = _take_release(installation, shelf, target, f">={target}" if is_open else f"=={target}")
    obstacle = shelf.obstacle(release)
    moved = _say("instead", why=_why_not(installation, release, obstacle), target=target) if obstacle else None
    return advice.after(moved, _python_note(installation, shelf, target))


def get_commit(inquiry: Inquiry, package: str | None, commit: str | None, by: Message | str) -> InstallAdvice:
    """How to get a change that is in no release. `by` names it."""
    installation = InstalledCopy.of(inquiry, package)
    trees = installation.own.trees if installation.own else None
    found = trees.history.find(commit) if trees and trees.history and commit else None
    tree = trees.commit(found.sha) if trees and found else None
    requires_python = python_required_by(tree) if installation.is_python else None
    if not admits_python(requires_python, installation.machine.python):
        return InstallAdvice(
            (_why_not(installation, (commit or "")[:9], Obstacle("python", requires_python)), _say("newer"))
        )
    theirs = installation.own.trees.of_build(installation.own.build)[-1:] if installation.own else []
    is_news = (
        requires_python and not installation.machine.python and [*map(python_required_by, theirs)] != [requires_python]
    )
    note = _say("python-note", what=(commit or "")[:9], needs=requires_python) if is_news else None
    return _take_commit(installation, tree, commit, by).after(note)


def _take_commit(
    installation: InstalledCopy, tree: Tree | None, commit: str | None, by: Message | str
) -> InstallAdvice:
    if own := own_command(installation, "unreleased", commit or ""):
        return InstallAdvice((_say("now"),), own)
    if not (commit and installation.own):
        return InstallAdvice((_say("nightly", by=by),))
    method, short = installation.method, commit[:9]
    if method == "checkout":
        return _in_checkout(installation, commands.check_out(installation, tree, None, commit))
    is_plain = method == "pip" and not installation.is_compiled
    if tree and is_plain and (command := commands.pip_install_commit(installation, tree)):
        return InstallAdvice((_say("now-with-needs" if " && " in command else "now"),), command)
    return InstallAdvice((_say("commit-image" if method == "image" else "commit-build", commit=short),))


def go_back(
    inquiry: Inquiry, package: str | None, last: str, has_it: Callable[[str], bool] = lambda _: False
) -> InstallAdvice | None:
    """How to return to `last`, the last release that has something. None where they cannot.

    `has_it` is asked about a few earlier releases, where `last` cannot be installed.
    """
    installation = InstalledCopy.of(inquiry, package)
    shelf = Shelf(installation)
    earlier = (each for each in islice(reversed(shelf.finals(below=last)), _MOST_TRIED) if not shelf.obstacle(each))
    target = next(filter(has_it, islice(earlier, 1)), None) if shelf.obstacle(last) else last
    if target is None or shelf.may_be_forbidden(target):
        return None
    gone = next(iter(shelf.finals(above=target)), None) if not release_order(target).is_prerelease else None
    advice = _take_release(installation, shelf, target, f"<{gone}" if gone else f"=={target}")
    said = _say("go-back", package=installation.codebase.title, target=target)
    return advice.after(said) if advice.command else InstallAdvice((said,))


def meet_requirement(inquiry: Inquiry, package: str, specifier: SpecifierSet) -> InstallAdvice | None:
    """How to get a dependency into a range, within what their build requires. None where no release would do."""
    installation = InstalledCopy.of(inquiry, package)
    shelf = Shelf(installation)
    wanted = SpecifierSet(spelled(specifier))
    for bound in shelf.bounds:
        wanted &= spelled(bound.need.specifier)
    edges = [near for clause in wanted for near in _near(clause.version)]
    listed = shelf.versions if shelf.lists_all else None
    fitting = list(wanted.filter(listed or edges)) if wanted else ["0"]
    if not fitting or (listed and all(map(shelf.why_pip_refuses, fitting[-_MOST_TRIED:] + fitting[:1]))):
        return None
    if not listed and all(release_order(each).is_devrelease for each in fitting):
        return None  # Only the project knows where such a build comes from.
    requirement = f"{installation.name}{spelled(wanted)}"
    if installation.method == "pip":
        return InstallAdvice(command=commands.pip_install(requirement))
    key = "range-device" if installation.device else "range"
    return InstallAdvice((_say(key, range=requirement, on=installation.device),))


def can_be_met(inquiry: Inquiry, package: str, specifier: SpecifierSet) -> bool:
    """False where the index shows that pip can give them no release of a dependency within a range."""
    shelf = Shelf(InstalledCopy.of(inquiry, package))
    fitting = list(SpecifierSet(spelled(specifier)).filter(shelf.versions))
    return not (shelf.lists_all and all(map(shelf.why_pip_refuses, fitting[-_MOST_TRIED:] + fitting[:1])))


def get_requirements(inquiry: Inquiry, package: str | None, extra: str | None) -> InstallAdvice:
    """How to get what their version of the package requires, with an extra or without."""
    installation, extras = InstalledCopy.of(inquiry, package), f"[{extra}]" if extra else ""
    if installation.method == "pip":
        # Without `-U`, pip keeps their version and only adds what it lacks.
        return InstallAdvice(command=commands.pip_install(installation.name + extras))
    return InstallAdvice((_say("with-requirements", package=installation.codebase.title, extra=extra),))


def fresh_clone(inquiry: Inquiry) -> InstallAdvice | None:
    """How to get the source with its submodules. None where the repository has no address."""
    url = inquiry.knowledge.repository.clone_url
    return InstallAdvice(command=f"git clone --recursive {shlex.quote(url)}") if url else None


def get_latest(inquiry: Inquiry, package: str) -> InstallAdvice | None:
    """How to upgrade a dependency where no release is proved to help. None where their build forbids that."""
    installation = InstalledCopy.of(inquiry, package)
    shelf = Shelf(installation)
    newer = shelf.finals(above=installation.stated)
    if installation.stated and shelf.versions and all(map(shelf.obstacle, newer[:_MOST_TRIED])):
        return None
    clauses = [clause for bound in shelf.bounds for clause in bound.need.specifier]
    if any(clause.operator in ("==", "===") and "*" not in clause.version for clause in clauses):
        return None
    if installation.method != "pip":
        return InstallAdvice((_say("latest", package=installation.name),))
    limits = SpecifierSet(",".join(str(clause) for clause in clauses if not clause.operator.startswith(">")))
    return InstallAdvice(command=commands.pip_install(f"{installation.name}{spelled(limits)}", options="-U"))


def reinstall(inquiry: Inquiry, package: str | None) -> InstallAdvice:
    """How to get a sound copy of the version that they have, and of nothing else."""
    installation = InstalledCopy.of(inquiry, package)
    method, label = installation.method, read_label(installation.stated or "")
    version = str(label.version) if label and not label.is_development else None
    if method == "pip" and version and not Shelf(installation).why_pip_refuses(version):
        pin = f"{installation.name}=={version}"
        return InstallAdvice(command=commands.pip_install(pin, options="--force-reinstall --no-deps"))
    key = {"checkout": "rebuild", "image": "recreate"}.get(method, "reinstall")
    return InstallAdvice((_say(key, package=installation.codebase.title),))


def match_binary(inquiry: Inquiry, package: str, other: str) -> InstallAdvice:
    """How to mend a package whose compiled part was built against another version of `other`."""
    installation = InstalledCopy.of(inquiry, package)
    own, listed = installation.own, inquiry.report.environment.packages.get(other)
    if installation.method == "checkout":
        return InstallAdvice((_say("rebuild-against", package=package, other=other),))
    builds = own.trees.of_build(own.build) if own and installation.method == "pip" else []
    pins = {need for tree in builds for need in binding_needs(tree, package, other, installation.machine)}
    if len({need.specifier for need in pins}) == 1 and "==" in (pin := spelled((need := pins.pop()).specifier)):
        is_met = listed is not None and need.admits(listed.version or "")
        if not is_met and (advice := meet_requirement(inquiry, other, need.specifier)):
            return advice.after(_say("built-for", package=package, requirement=other + pin))
    return InstallAdvice((_say("matching-build", package=package, other=other),))


def version_command(inquiry: Inquiry, package: str | None) -> str | None:
    """A command that shows which version they have. None where that depends on the program."""
    is_checkout = InstalledCopy.of(inquiry, package).method == "checkout"
    return "git log -1 --oneline" if is_checkout else copy_command(inquiry, package)


def copy_command(inquiry: Inquiry, package: str | None) -> str | None:
    """A command that shows which copy their Python finds. None for a native program."""
    installation = InstalledCopy.of(inquiry, package)
    return f"python -m pip show {installation.name}" if installation.is_python else None


def _take_release(installation: InstalledCopy, shelf: Shelf, target: str, specifier: str) -> InstallAdvice:
    method, label = installation.method, read_label(target)
    if own := own_command(installation, method, target):
        return InstallAdvice(command=own)
    if method == "checkout" and (commit := shelf.commit_of(target)):
        tree = installation.codebase.trees(installation.inquiry.moment).commit(commit)
        return _in_checkout(installation, commands.check_out(installation, tree, shelf.tag_of(target), commit))
    is_open = specifier.startswith(">")
    # A build number or a date is no version on a package index.
    if method == "pip" and label and not (label.is_bare_day or label.text.startswith("b")):
        requirement = installation.name + installation.extras + specifier
        return InstallAdvice(command=commands.pip_install(requirement, options="-U" if is_open else ""))
    key = f"release-{method}" if method in ("image", "vendor", "device", "checkout") else "release"
    return InstallAdvice(
        (_say(key, target=_say("or-later", target=target) if is_open else target, on=installation.device),)
    )


def _in_checkout(installation: InstalledCopy, command: str) -> InstallAdvice:
    """The command in a checkout. A compiled project's build is left to the reporter, who knows its options."""
    if installation.codebase.is_python_package and not (installation.is_compiled or installation.device):
        return InstallAdvice((_say("in-checkout"),), f"{command} && {commands.install_checkout(installation)}")
    return InstallAdvice((_say("in-checkout-and-build"),), command)


def own_command(installation: InstalledCopy, method: str, version: str) -> str | None:
    """The repository's settings may give a command of their own."""
    given = {str(key): value for key, value in installation.inquiry.settings.diagnosis.install.items()}
    command = given.get({"device": "vendor", "other": "pip"}.get(method, method), "") if installation.own else ""
    return command.replace("{package}", installation.codebase.package or "").replace("{version}", version) or None


def _blocked(installation: InstalledCopy, shelf: Shelf, good: list[str], commit: str | None) -> InstallAdvice:
    """What to say where none of the releases that would help can be installed."""
    obstacles = [(release, obstacle) for release in good if (obstacle := shelf.obstacle(release))]
    release, obstacle = min(obstacles, key=lambda pair: pair[1].kind in ("yanked", "unpublished"))
    why = _why_not(installation, release, obstacle)
    if obstacle.bound:
        allowed = [each for each, found in obstacles if found.bound]
        return _upgrade_together(installation, obstacle.bound, allowed).after(why)
    if obstacle.kind == "python":
        return InstallAdvice((why, _say("newer")))
    if installation.own and commit:
        return get_commit(installation.inquiry, installation.codebase.package, commit, commit[:9]).after(why)
    return InstallAdvice((why,), is_step=False)


def _upgrade_together(installation: InstalledCopy, bound: Bound, wanted: list[str]) -> InstallAdvice:
    """Looks for a later release of the package that sets the bound, which allows one of the `wanted` releases."""
    owner = InstalledCopy.of(installation.inquiry, bound.owner.package)
    shelf, name = Shelf(owner), installation.codebase.package or ""
    later = shelf.finals(above=max(bound.owner.build.releases, key=release_order, default=owner.stated))
    for release in later[:_MOST_TRIED] + later[_MOST_TRIED:][-1:] if bound.is_theirs else ():
        tree = bound.owner.trees.release(release)
        needs = binding_needs(tree, bound.owner.package, name, installation.machine) if tree else []
        version = next((each for each in wanted if all(need.admits(each) for need in needs)), None)
        if tree and version and not shelf.obstacle(release):
            said = _say("allows", owner=owner.codebase.title, release=release, package=name, version=version)
            is_plain = owner.method == installation.method == "pip"
            pins = f"{owner.name}{owner.extras}=={release}", f"{installation.name}=={version}"
            return InstallAdvice((said,), commands.pip_install(*pins) if is_plain else None)
    return InstallAdvice(is_step=False)


def _why_not(installation: InstalledCopy, version: str, obstacle: Obstacle) -> Message:
    what, bound = f"{installation.codebase.title} {version}", obstacle.bound
    if bound:
        requirement = f"{bound.need.name}{spelled(bound.need.specifier)}"
        key = "bound" if bound.is_theirs else "bound-in-latest"
        return _say(key, owner=bound.owner.codebase.title, requirement=requirement, extra=bound.need.extra, what=what)
    return _say(obstacle.kind, what=what, needs=obstacle.python, python=installation.machine.python)


def _python_note(installation: InstalledCopy, shelf: Shelf, target: str) -> Message | None:
    """Where their Python is unknown, warns of a release that asks more of it than their build does."""
    needs = None if installation.machine.python or installation.method == "image" else shelf.requires_python(target)
    label, earlier = read_label(installation.stated or ""), shelf.finals(below=target)[-_MOST_TRIED:]
    if needs is None or needs == shelf.requires_python(label.text if label else next(iter(earlier), target)):
        return None
    return _say("python-note", what=f"{installation.codebase.title} {target}", needs=needs)


def _follows(shelf: Shelf, version: str, release: str, commit: str | None) -> bool:
    return shelf.descends(version, commit, shelf.commit_of(release))


def _outranks(stated: str | None, release: str) -> bool:
    label = read_label(stated or "")
    return label is not None and label.version is not None and label.version >= release_order(release)


def _near(edge: str) -> list[str]:
    """Versions at and around one end of a range. If any version is in a range, one of these almost surely is."""
    version = release_order(edge.removesuffix(".*"))
    return [str(version), f"{version.base_version}.0.0.1", "0"]
