"""Guides one person through a bisection, in a thread or in a terminal. fixtrail runs nothing itself."""

from collections.abc import Collection, Iterable

from bot.checks.advice.exact import ExactBuilds
from bot.checks.inquiry import Inquiry
from bot.render.wording import Message, Wording
from index.code.subjects import subject_of
from index.git.commits import Commit
from index.regression.bisection import Answer, Bisection
from index.regression.span import BadRange, Builds, Regression, changes_in
from index.regression.suspects import rank_suspects

say = Wording(__name__)
_MOST_LISTED = 8


class Guide:
    def __init__(self, inquiry: Inquiry, regression: Regression, untested: Collection[Answer] = ()) -> None:
        """`untested` names the ends that are known to be guesses. Raises `BadRange` if there is nothing to search."""
        knowledge = inquiry.knowledge
        self.builds = Builds(knowledge.codebase)
        self.good, self.bad, changes = changes_in(regression, self.builds)
        history = self.builds.history
        assert history is not None
        named: dict[Answer, str | None] = {"good": regression.good, "bad": regression.bad}
        self.untested = [end for end, name in named.items() if end in untested or not self.builds.commit(name or "")]
        assumed = {end: self.good if end == "good" else self.bad for end in self.untested}
        if history.position(self.good) is None and not history.is_ancestor(self.good, self.bad):
            # The release branch itself may have mended the bug, so the commit where it forked is in doubt.
            assumed["good"] = history.trunk[history.reach(self.good)].sha
        suspects = rank_suspects(knowledge, inquiry.change_query, changes, inquiry.failed_at, None)
        self.start = Bisection.start(history, changes, {each.commit.sha: each.weight for each in suspects}, assumed)
        self._exact, self._title = ExactBuilds(inquiry, changes), knowledge.codebase.title

    def after(self, tests: Iterable[tuple[str, Answer]]) -> Bisection:
        """Raises `Contradiction` if no change fits them all."""
        bisection = self.start
        for build, answer in tests:
            bisection = bisection.after(build, answer)
        return bisection

    def next_build(self, bisection: Bisection) -> str | None:
        return bisection.next_build(self._exact.ready_made)

    def name(self, sha: str) -> str:
        return self._exact.name(sha)

    def proposal(self, bisection: Bisection, sha: str) -> list[Message]:
        left = {"changes": len(bisection.left), "steps": bisection.steps_left}
        assumed = next((end for end, build in bisection.assumed.items() if build == sha), None)
        request = say("try-end" if assumed else "try", package=self._title, build=self.name(sha), end=assumed, **left)
        return [request, self._exact.how_to_get(sha).block]

    def ending(self, bisection: Bisection) -> Message:
        """Name the change, or the few that skipped builds leave. Its author is not mentioned."""
        if bisection.found:
            return say("found", change=_named(bisection.found))
        for end, build in bisection.assumed.items():
            return say("untested-end" if bisection.left else f"not-{end}", build=self.name(build), end=end)
        listed = sorted(bisection.left, key=lambda each: -bisection.weights[each.sha])[:_MOST_LISTED]
        return say("one-of", count=len(bisection.left), changes=[_named(each) for each in listed])


def why_not(error: BadRange) -> Message:
    return say(error.kind, good=error.good, bad=error.bad)


def _named(commit: Commit) -> Message:
    return say("pull" if commit.pull else "commit", pull=commit.pull, commit=commit.sha[:9], title=subject_of(commit))
