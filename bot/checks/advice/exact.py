"""How to get one very build, as a bisection needs it."""

import shlex
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta

from bot.checks.advice import commands
from bot.checks.advice.installation import InstalledCopy
from bot.checks.advice.releases import Shelf
from bot.checks.advice.steps import InstallAdvice, own_command
from bot.checks.inquiry import Inquiry
from bot.render.wording import Wording
from index.code.versions import release_order
from index.git.commits import Commit

_SHORT = 9
_say = Wording(__name__)


class ExactBuilds:
    """The builds that a reporter can get among some changes of the main package."""

    def __init__(self, inquiry: Inquiry, changes: Sequence[Commit]) -> None:
        self._inquiry, self._settings = inquiry, inquiry.settings.bisect
        self._installation = installation = InstalledCopy.of(inquiry, None)
        self._shelf, history = Shelf(installation), inquiry.main.trees.history
        assert history is not None
        first, last = history.reach(changes[0].sha), max(history.reach(each.sha) for each in changes)
        tagged = {each.commit: each.version for each in inquiry.main.trees.releases if each.commit}
        self.names = tagged
        self._releases = {
            sha: version
            for sha, version in tagged.items()
            if first - 1 <= history.reach(sha) <= last and self._is_published(version)
        }
        since = self._settings.since or date.min
        recent = [each for each in changes if history.position(each.sha) is not None and each.date.date() >= since]
        self._per_commit = {each.sha for each in recent if self._settings.commit_build}
        self._nightlies = self._nightlies_among(recent) if self._settings.nightly_build else {}

    @property
    def ready_made(self) -> list[list[str]]:
        """The commits that need no compiling, the most convenient kind first."""
        return [list(self._releases), sorted(self._per_commit), list(self._nightlies)]

    def name(self, sha: str) -> str:
        return self.names.get(sha) or sha[:_SHORT]

    def how_to_get(self, sha: str) -> InstallAdvice:
        installation, trees = self._installation, self._inquiry.main.trees
        if release := self._releases.get(sha):
            if command := own_command(installation, installation.method, release):
                return InstallAdvice(command=command)
            if installation.method == "pip":
                # A commit that was tried before may carry this version's number, and pip would keep it.
                install = commands.pip_install(f"{installation.name}{installation.extras}=={release}")
                return InstallAdvice(command=f"pip uninstall -y {shlex.quote(installation.name)} && {install}")
            return InstallAdvice((_say("release", release=release),))
        if sha in self._per_commit or sha in self._nightlies:
            given = self._settings.commit_build if sha in self._per_commit else self._settings.nightly_build
            day = f"{self._nightlies[sha]:%Y%m%d}" if sha in self._nightlies else ""
            return InstallAdvice(
                command=(given or "").replace("{commit}", sha).replace("{short}", sha[:7]).replace("{date}", day)
            )
        tree = trees.commit(sha)
        is_plain = installation.method == "pip" and not installation.is_compiled
        if tree and is_plain and (command := commands.pip_install_commit(installation, tree)):
            return InstallAdvice(command=command)
        how = _say("in-checkout" if installation.method == "checkout" else "in-clone")
        return InstallAdvice((how,), commands.check_out(installation, tree, None, sha))

    def _is_published(self, version: str) -> bool:
        """Whoever builds from source gains nothing from a release."""
        if self._installation.method == "checkout":
            return False
        if self._installation.method != "pip":
            return True
        return not (
            version.startswith("b") or release_order(version).is_prerelease or self._shelf.why_pip_refuses(version)
        )

    def _nightlies_among(self, changes: Sequence[Commit]) -> dict[str, date]:
        """Map the commit that each night's build was made from to that day."""
        history, found = self._inquiry.main.trees.history, dict[str, date]()
        if history is None or not changes:
            return found
        first, last = changes[0].date.date(), changes[-1].date.date()
        for day in (first + timedelta(days=count) for count in range((last - first).days + 2)):
            made_at = datetime.combine(day, time(self._settings.nightly_hour), UTC)
            if made_at <= self._inquiry.now and (length := history.length(made_at)):
                found.setdefault(history.trunk[length - 1].sha, day)
        return found
