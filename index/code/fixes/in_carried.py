"""Whether a repository's releases and commits have a fix of a project that it carries."""

from collections.abc import Sequence
from datetime import datetime

from index.code.carried import Carried
from index.code.evidence import evidence, short_commit
from index.code.facts import ContainsAnswer, FixStatus, Release
from index.code.fixes.in_code import WORST_FIRST, FixInCode, Judgement
from index.code.fixes.in_wheel import forms_in
from index.code.fixes.trail import FixHistory
from index.code.package_code import PackageCode
from index.git.history import History


class FixInCarried(FixInCode):
    """The trails run through the inner history. Every commit and release that is asked about is the outer one's."""

    def __init__(
        self,
        trails: Sequence[FixHistory],
        history: History,
        catalog: PackageCode,
        moment: datetime | None,
        carried: Carried,
    ) -> None:
        super().__init__(trails, history, catalog, moment)
        self._carried = carried
        self._written = max(trail.commit.authored for trail in trails)

    def status(self) -> FixStatus:
        """The fix's status, with the outer commit that moved the pin or the copy."""
        trunk = self._history.commits(self._moment)
        paths = [path for trail in self._trails for path in trail.change.paths]
        moves = (trunk[at] for at in self._carried.turning_points(paths) if at < len(trunk))
        arrival = next((commit.sha for commit in moves if self._has(commit.sha)), None)
        at_tip = self.in_commit(trunk[-1].sha).answer if trunk else "unknown"
        if at_tip == "lacks":
            return FixStatus(False, reverted=arrival is not None)
        if first := self.releases.first:
            return FixStatus(True, arrival, first.version)
        if at_tip == "unknown":
            return FixStatus(None)
        return FixStatus(True, arrival, is_unreleased=self.is_unreleased())

    def in_commit(self, sha: str, name: str | None = None) -> Judgement:
        judgements = [self._in_commit(trail, sha, name or short_commit(sha)) for trail in self._trails]
        return min(judgements, key=lambda judgement: WORST_FIRST.index(judgement.answer))

    def in_release(self, release: Release) -> Judgement:
        if release.commit:
            return self.in_commit(release.commit, release.version)
        return Judgement("unknown", (evidence("build-unknown"),))

    def is_in(self, release: Release) -> bool:
        return release.commit is not None and self._has(release.commit)

    def is_before(self, release: Release) -> bool:
        return self.in_release(release).answer == "lacks"

    def _has(self, sha: str) -> bool:
        return self._history[sha].date >= self._written and self.in_commit(sha).answer == "contains"

    def _in_commit(self, trail: FixHistory, sha: str, name: str) -> Judgement:
        """Whether an outer commit has the fix.

        A copy may be patched, so its own lines outrank the commit that it was taken from.
        """
        carried, change = self._carried, trail.change
        pin = carried.pin(sha)
        by_pin: ContainsAnswer = trail.at(pin.commit).answer if pin else "unknown"
        if by_pin == "lacks" and carried.history.refs.shallow:
            by_pin = "unknown"
        originals = {path: carried.history.read(change.sha, path) for path in change.paths}
        copies = {
            path: copy
            for path, original in originals.items()
            if original and not (pin and pin.is_submodule) and (copy := carried.copy_of(path, original, sha))
        }
        forms = set(forms_in(copies, change))
        answer: ContainsAnswer = "unknown"
        if forms == {"new"} and (by_pin == "contains" or self._history[sha].date >= self._written):
            kind, answer = "copy-has", "contains"
        elif forms == {"old"} and by_pin != "contains":
            kind, answer = "copy-lacks", "lacks"
        elif by_pin != "unknown" and (not forms or (by_pin == "contains" and "old" not in forms)):
            kind, answer = f"pin-{by_pin}", by_pin
        else:
            kind = "carried-unclear"
        names = {"inner": carried.inner.title, "fix": short_commit(change.sha), "pin": pin and short_commit(pin.commit)}
        return Judgement(answer, (evidence(kind, build=name, **names),))
