"""Random histories whose truth is known: every answer, at every commit, is right or `unknown`."""

import random
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import timedelta

from index.code.facts import Fix
from tests.support.git_repository import GitRepository, moment

HISTORIES = 12
STEPS = 36
BUGS = 8

# What stands at a bug's place in each state, for each shape of fix.
SHAPES = [
    {"broken": ["size = {n} - 1"], "fixed": ["size = {n}"], "rewritten": ["size = measure({n})"]},
    {"broken": [], "fixed": ["if value_{n} is None:", "    return"], "rewritten": ["value_{n} = value_{n} or 0"]},
    {"broken": ["leak({n})"], "fixed": [], "rewritten": ["tidy({n})"]},
    {"broken": [], "fixed": ["synchronize()"], "rewritten": ["wait_for({n})"]},
    {"broken": ["send({n})", "pack({n})"], "fixed": ["pack({n})", "send({n})"], "rewritten": ["pack_and_send({n})"]},
]


@dataclass(frozen=True)
class Tree:
    """The code on a branch: the state of each bug, and how often the lines around it have been edited."""

    shapes: tuple
    states: dict = field(default_factory=lambda: dict.fromkeys(range(BUGS), "broken"))
    edits: Counter = field(default_factory=Counter)
    folder: str = "acme"

    def with_state(self, bug, state):
        return replace(self, states=self.states | {bug: state})

    def with_edit(self, bug, place):
        return replace(self, edits=self.edits + Counter([(bug, place)]))

    def files(self):
        files = {"acme/__init__.py": ""}
        for bug, state in self.states.items():
            above, below, far = (f"{place}({bug}, {self.edits[bug, place]})" for place in ("above", "below", "far"))
            place = [line.format(n=bug) for line in self.shapes[bug][state]]
            body = ["synchronize()", f"start({bug})", above, *place, below, f"finish({bug})", far]
            path = f"{self.folder}/part_{bug % 2}.py"
            files[path] = files.get(path, "") + f"def step_{bug}():\n" + "".join(f"    {line}\n" for line in body)
        return files


class RandomHistory:
    def __init__(self, path, seed):
        self.random = random.Random(seed)
        self.repository = GitRepository(path)
        self.trees = {"main": Tree(tuple(self.random.choice(SHAPES) for _ in range(BUGS)))}
        self.truth = {}
        self.fixes = {}
        self.repository.commit("Start", self.trees["main"].files())
        steps = [self.fix, self.backport, self.edit, self.revert, self.land_again, self.rewrite, self.fork, self.move]
        for step in self.random.choices(steps, weights=[6, 8, 6, 5, 2, 2, 3, 1], k=STEPS):
            step()

    def fix(self):
        if unfixed := [bug for bug in range(BUGS) if bug not in self.fixes]:
            bug, tree = unfixed[0], self.trees["main"].with_state(unfixed[0], "fixed")
            if self.random.random() < 0.7:
                self.fixes[bug] = self._commit("main", tree, f"Mend step {bug} (#{bug + 1})")
                return
            self.repository.branch("topic")
            self.trees["topic"] = self.trees["main"]
            self.fixes[bug] = self._commit("topic", tree, f"Mend step {bug}")
            del self.truth[self.fixes[bug]], self.trees["topic"]
            self._commit("main", tree, f"Merge pull request #{bug + 1} from contributor/topic", merge="topic")

    def backport(self):
        branches = [branch for branch in self.trees if branch != "main"]
        if branches and (choice := self._pick(branches, "broken")):
            branch, bug = choice
            trailer = f"Mend\n\n(cherry picked from commit {self.fixes[bug]})"
            self._set(branch, bug, "fixed", [f"Mend step {bug} (#{bug + 1})", trailer, "Patch release", "Update"])

    def revert(self):
        if choice := self._pick(self.trees, "fixed"):
            branch, bug = choice
            self._set(branch, bug, "broken", [f'Revert "Mend step {bug} (#{bug + 1})"', "Go back", "Tidy up"])

    def land_again(self):
        if choice := self._pick(["main"], "broken"):
            self._set(*choice, "fixed", ["Try again"])

    def rewrite(self):
        if choice := self._pick(["main"], "fixed"):
            self._set(*choice, "rewritten", ["Refactor"])

    def edit(self):
        branch = self.random.choice(list(self.trees))
        self._commit(branch, self._edited(self.trees[branch]), f"Follow up on #{self.random.randrange(BUGS) + 1}")

    def fork(self):
        name = f"release-{len(self.trees)}"
        self.repository.branch(name)
        self.trees[name] = self.trees["main"]

    def move(self):
        self._commit("main", replace(self.trees["main"], folder=f"acme/core_{len(self.truth)}"), "Move the parts")

    def _pick(self, branches, state):
        choices = [
            (branch, bug) for branch in branches for bug in self.fixes if self.trees[branch].states[bug] == state
        ]
        return self.random.choice(choices) if choices else None

    def _set(self, branch, bug, state, subjects):
        """A third of these commits do something else as well, elsewhere."""
        tree = self.trees[branch].with_state(bug, state)
        if self.random.random() < 1 / 3:
            tree = tree.with_edit(self.random.randrange(BUGS), "far")
        self._commit(branch, tree, self.random.choice(subjects))

    def _edited(self, tree):
        for _ in range(3):
            tree = tree.with_edit(self.random.randrange(BUGS), self.random.choice(["above", "below", "far"]))
        return tree

    def _commit(self, branch, tree, message, **options):
        files = dict.fromkeys(self.trees[branch].files()) | tree.files()
        date = moment("2024-01-01") + timedelta(days=self.random.randrange(365))  # In no order: dates must not decide.
        sha = self.repository.commit(message, files, branch=branch, date=date, **options)
        self.trees[branch] = tree
        self.truth[sha] = {bug: "lacks" if state == "broken" else "contains" for bug, state in tree.states.items()}
        return sha


def ask_everything(history, codebase):
    """Each fix at each commit: the truth, the answer, and what was asked."""
    for sha, truth in history.truth.items():
        build = codebase.build_of(sha)
        for bug in history.fixes:
            found = codebase.contains(Fix(pulls=(bug + 1,)), build)
            yield truth[bug], found.answer, (history.repository.path, sha, bug + 1, found.evidence)


def test_no_answer_is_wrong_and_nearly_all_are_decided(tmp_path, open_codebase):
    outcomes = Counter()
    for seed in range(HISTORIES):
        history = RandomHistory(tmp_path / f"seed-{seed}", seed)
        for truth, answer, question in ask_everything(history, open_codebase(history.repository)):
            assert answer in (truth, "unknown"), question
            outcomes[answer] += 1

    assert min(outcomes["contains"], outcomes["lacks"]) > 500
    assert outcomes["unknown"] < 0.1 * outcomes.total()
