"""Which releases of a package a reporter can install, and what stands in the way of the others."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from packaging.version import Version

from bot.checks.advice.installation import InstalledCopy
from bot.checks.installed import Installed
from index.code.versions import release_order
from index.requirements.binding import binding_needs, python_required_by
from index.requirements.markers import holds
from index.requirements.needs import Need
from index.requirements.read import requirements_of
from index.wheels.archive import WheelError
from index.wheels.offer import Offer, admits_python

_RECENT = 6


@dataclass(frozen=True, slots=True)
class Bound:
    """What one of the repository's packages requires of another package."""

    owner: Installed
    need: Need
    is_theirs: bool
    """False where their build is unknown, and the latest release stands in for it."""


@dataclass(frozen=True, slots=True)
class Obstacle:
    kind: Literal["yanked", "unpublished", "python", "no-wheel", "bound"]
    python: str | None = None
    """The `requires-python` that excludes theirs."""
    bound: Bound | None = None


class Shelf:
    """The releases of one package that existed when the question was asked, as one reporter would find them."""

    def __init__(self, installation: InstalledCopy) -> None:
        self._installation = installation
        moment, published = installation.inquiry.moment, installation.published
        self._trees = installation.codebase.trees(moment)
        self._releases = {release_order(release.version): release for release in self._trees.releases}
        self._offers = published.offers if published else {}
        self._takes_wheels = installation.method == "pip"
        # An index of nightlies has none of the tags, and says nothing about what is published elsewhere.
        tagged = {version for version, release in self._releases.items() if release.commit}
        is_main_index = not tagged or not tagged.isdisjoint(self._offers)
        self.lists_all = published is not None and published.is_complete and is_main_index
        """Whether a version that the index does not offer cannot be installed."""
        dated = {version: offer.files[0].date for version, offer in self._offers.items()}
        names = {version: str(version) for version, date in dated.items() if not (moment and date and date > moment)}
        names |= {version: release.version for version, release in self._releases.items()}
        self.versions = [name for _, name in sorted(names.items())]
        """Lowest first."""
        self.bounds = _bounds_on(installation)

    def finals(self, *, above: str | None = None, below: str | None = None) -> list[str]:
        """The versions that pip considers without being asked for a pre-release, lowest first."""

        def is_wanted(version: Version) -> bool:
            is_above = above is None or version > release_order(above)
            return is_above and (below is None or version < release_order(below)) and not version.is_prerelease

        return [name for name in self.versions if is_wanted(release_order(name))]

    def obstacle(self, version: str) -> Obstacle | None:
        excluding = next((bound for bound in self.bounds if bound.need.admits(version) is False), None)
        return self.why_pip_refuses(version) or (Obstacle("bound", bound=excluding) if excluding else None)

    def may_be_forbidden(self, version: str) -> bool:
        """Whether a requirement that rules this version out may hold, for all that is known of their install."""
        name, markers = self._installation.codebase.package or "", self._installation.machine.markers
        for owner in _owners(self._installation):
            recent = (owner.trees.release(each.version) for each in owner.trees.releases[-_RECENT:])
            trees = owner.trees.of_build(owner.build)[-_RECENT:] or filter(None, recent)
            needs = (need for tree in trees for need in requirements_of(tree).of(name))
            possible = (need for need in needs if not (need.extra or need.conditional or need.platform))
            if any(need.admits(version) is False and holds(need.marker, markers, surely=False) for need in possible):
                return True
        return False

    def why_pip_refuses(self, version: str) -> Obstacle | None:
        """pip itself minds no other package's requirement: it installs, and warns afterwards."""
        offer, release = self._offer(version), self._releases.get(release_order(version))
        machine, requires_python = self._installation.machine, self.requires_python(version)
        if not admits_python(requires_python, machine.python):
            return Obstacle("python", requires_python)
        if self._installation.is_python and ((offer and offer.is_yanked) or (release and release.yanked)):
            return Obstacle("yanked")
        if not (self._takes_wheels and self.lists_all):
            return None
        if offer is None:
            return Obstacle("unpublished")
        return None if offer.suits(machine.python, machine.markers.get("sys_platform")) else Obstacle("no-wheel")

    def requires_python(self, version: str) -> str | None:
        offer = self._offer(version)
        if not self._installation.is_python:
            return None  # Its Python scripts are not what they run.
        if offer and offer.requires_python:
            return offer.requires_python
        with suppress(WheelError):
            return python_required_by(self._trees.release(version))
        return None

    def descends(self, version: str, *ancestors: str | None) -> bool:
        """Whether a release builds on one of these commits. Without git, releases are taken to be one line."""
        commit, history = self.commit_of(version), self._trees.history
        known = [sha for sha in ancestors if sha and history and sha in history]
        return not (history and commit and known) or any(history.is_ancestor(sha, commit) for sha in known)

    def commit_of(self, version: str) -> str | None:
        release = self._releases.get(release_order(version))
        return release.commit if release else None

    def tag_of(self, version: str) -> str | None:
        history, commit = self._trees.history, self.commit_of(version)
        names = [tag.name for tag in history.refs.tags if tag.commit == commit] if history else []
        return min((name for name in names if name.lower().endswith(version)), key=len, default=None)

    def _offer(self, version: str) -> Offer | None:
        return self._offers.get(release_order(version))


def _owners(installation: InstalledCopy) -> list[Installed]:
    """The packages whose requirements may bound this one."""
    inquiry = installation.inquiry
    owners = inquiry.main, inquiry.crashed, *map(inquiry.installed, inquiry.knowledge.packages.callers())
    return list({each.package: each for each in owners if each.package != installation.codebase.package}.values())


def _bounds_on(installation: InstalledCopy) -> list[Bound]:
    package, bounds = installation.codebase.package or "", []
    for owner in _owners(installation):
        builds = owner.trees.of_build(owner.build)
        latest = [owner.trees.release(release.version) for release in owner.trees.releases[-1:]]
        for tree in builds[:1] + builds[1:][-1:] or filter(None, latest):
            needs = binding_needs(tree, owner.package, package, installation.machine)
            bounds += [Bound(owner, need, bool(builds)) for need in needs]
    return bounds
