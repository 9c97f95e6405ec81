"""Random histories of a tiny package with real bugs. The truth at each commit comes from running its code."""

import random
from dataclasses import dataclass, replace
from datetime import timedelta

from index.code.facts import Fix
from tests.support.git_repository import GitRepository, moment

BUGS = 4
STEPS = 24

# Each kind of fix. A function fails for an empty `config` and no `items` exactly while it is "broken".
# "other" is the same fix in another form: a backport adapted to a conflict, or a later rewrite.
SHAPES = {
    "replace": {
        "broken": ['{total} += config["{key}"]'],
        "fixed": ['{total} += config.get("{key}", 10000.0)'],
        "other": ['{total} += float(config.get("{key}", 10000.0))', '{total} += config["{key}"] if config else 1e4'],
    },
    "guard": {
        "broken": ["{total} += items[0]"],
        "fixed": ["if not items:\n    return 0\n{total} += items[0]"],
        "other": ["if len(items) == 0:\n    return 0\n{total} += items[0]", "{total} += items[0] if items else 0"],
    },
    "default": {
        "broken": ['{total} *= config["{key}"]'],
        "fixed": ['config.setdefault("{key}", 1)\n{total} *= config["{key}"]'],
        "other": ['config = dict({key}=1) | config\n{total} *= config["{key}"]', '{total} *= config.get("{key}", 1)'],
    },
    "delete": {
        "broken": ['del config["{key}"]'],
        "fixed": [""],
        "other": ['config.pop("{key}", None)'],
    },
    "indent": {
        "broken": ['if "{key}" in config:\n    {total} += 1\n{total} -= config["{key}"]'],
        "fixed": ['if "{key}" in config:\n    {total} += 1\n    {total} -= config["{key}"]'],
        "other": ['if "{key}" in config:\n    {total} += 1 - config["{key}"]'],
    },
    "reorder": {
        "broken": ['{total} -= items[-1]\nitems.append(config.get("{key}", 0))'],
        "fixed": ['items.append(config.get("{key}", 0))\n{total} -= items[-1]'],
        "other": ['items = [*items, config.get("{key}", 0)]\n{total} -= items[-1]'],
    },
}
_KEYS = ["rope_theta", "head_size", "max_tokens", "pad_id", "block_count", "top_k", "lora_rank", "kv_scale"]
_VERBS = ["load", "build", "prepare", "compute", "merge", "encode", "plan", "score"]
_TOTALS = ["total", "result", "amount", "value"]
_PLAIN_TITLES = ["Update", "Tidy up", "Patch release", "Sync with upstream", "Small changes"]


@dataclass(frozen=True)
class Function:
    """One place of one bug. A fix changes one such function, or two in different files."""

    bug: int
    shape: str
    key: str
    name: str
    path: str
    code: str
    total: str = "total"
    above: int = 1
    below: int = 1
    extra: int = 0
    is_reformatted: bool = False

    def source(self):
        lines = [
            f"{{total}} = len(items) + {_KEYS.index(self.key)}",
            *(f'{{total}} += config.get("extra_{number}", 0)' for number in range(self.extra)),
            f'{{total}} += config.get("{self.key}_offset", {self.above})',
            *filter(None, self.code.split("\n")),
            f"{{total}} = round({{total}}, {self.below})",
            "return {total}",
        ]
        body = "".join(f"    {line}\n" for line in lines).format(total=self.total, key=self.key)
        if self.is_reformatted:
            body = body.replace('"', "'").replace("round(", "round(\n        ").replace(")\n", ")\n\n")
        return f"def {self.name}(config, items):\n{body}"


@dataclass(frozen=True)
class Tree:
    functions: tuple[Function, ...]
    notes: tuple[str, ...] = ()
    look_alikes: tuple[tuple[str, str], ...] = ()
    """Functions that nothing calls, with a line that a fix once removed."""

    def changed(self, index, **fields):
        functions = list(self.functions)
        functions[index] = replace(functions[index], **fields)
        return replace(self, functions=tuple(functions))

    def files(self):
        files = {"acme/__init__.py": "", "CHANGELOG.md": "".join(f"- {note}\n" for note in self.notes)}
        for path, source in [*((one.path, one.source()) for one in self.functions), *self.look_alikes]:
            files[path] = files.get(path, "import math\n") + f"\n\n{source}"
        return files

    def works(self, bug):
        """The oracle: run the package, and call each function of a bug with the input that triggers it."""
        names = {}
        for path, source in self.files().items():
            if path.endswith(".py"):
                exec(source, names)
        try:
            for function in self.functions:
                if function.bug == bug:
                    names[function.name]({}, [])
        except LookupError:
            return False
        return True


class RandomHistory:
    def __init__(self, path, seed):
        self.random = random.Random(seed)
        self.repository = GitRepository(path)
        self.trees = {"main": self._first_tree()}
        self.fixes = {}
        self.releases = {}
        self._commit("main", self.trees["main"], "Start")
        self.fork()
        steps = {
            self.fix: 7, self.backport: 7, self.revert: 4, self.land_again: 2, self.rewrite: 2, self.merge: 3,
            self.fork: 2, self.refactor: 10, self.mention: 1, self.copy_old_line: 1,
        }  # fmt: skip
        for step in self.random.choices(list(steps), list(steps.values()), k=STEPS):
            step()

    def questions(self, codebase):
        """Each fix at each commit: the truth, and fixtrail's answer with its evidence."""
        for sha, tree in self.releases.items():
            build = codebase.build_of(sha)
            for bug in self.fixes:
                found = codebase.contains(Fix(pulls=(bug + 1,)), build)
                yield "contains" if tree.works(bug) else "lacks", found, f"#{bug + 1} at {sha}"

    def fix(self):
        if (bug := len(self.fixes)) == BUGS:
            return
        tree = self._noted(self._with(self.trees["main"], self._places(bug), "fixed"), f"Mend {self._key(bug)}")
        if self.random.random() < 0.7:
            self.fixes[bug] = self._commit("main", tree, self._title(bug))
            return
        self.repository.branch("topic")
        self.trees["topic"] = self.trees["main"]
        self.fixes[bug] = self._commit("topic", tree, f"Mend {self._key(bug)}")
        del self.releases[self.fixes[bug]], self.trees["topic"]
        self._commit("main", tree, f"Merge pull request #{bug + 1} from contributor/topic", merge="topic")

    def backport(self):
        """Whole, partial or adapted; alone or squashed with other work; under the fix's title or any other."""
        if choice := self._pick([branch for branch in self.trees if branch != "main"], works=False):
            branch, bug = choice
            form = self.random.choices(["fixed", "other"], [5, 1])[0]
            tree = self._with(self.trees[branch], self._some_places(bug), form)
            trailer = f"Mend\n\n(cherry picked from commit {self.fixes[bug]})"
            titles = [self._title(bug), trailer, f"Backport #{bug + 1} (#9{bug})", self.random.choice(_PLAIN_TITLES)]
            self._commit(branch, self._maybe_refactored(self._noted(tree, "Backport")), self.random.choice(titles))

    def revert(self):
        """The changelog stays, and so may one of two files."""
        if choice := self._pick(self.trees, works=True):
            branch, bug = choice
            tree = self._maybe_refactored(self._with(self.trees[branch], self._some_places(bug), "broken"))
            self._commit(branch, tree, self.random.choice([f'Revert "{self._title(bug)}"', *_PLAIN_TITLES[:2]]))

    def land_again(self):
        if choice := self._pick(["main"], works=False):
            tree = self._with(self.trees["main"], self._places(choice[1]), "fixed")
            self._commit("main", self._maybe_refactored(tree), "Try again")

    def rewrite(self):
        if choice := self._pick(["main"], works=True):
            self._commit("main", self._with(self.trees["main"], self._some_places(choice[1]), "other"), "Refactor")

    def merge(self):
        """Where the two sides differ, the merge keeps either, and may so drop a fix or bring one."""
        ours, theirs = self.random.sample(list(self.trees), 2)
        tree = self.trees[ours]
        for index, function in enumerate(self.trees[theirs].functions):
            if self.random.random() < 0.5:
                tree = tree.changed(index, code=function.code)
            if self.random.random() < 0.5:
                tree = tree.changed(index, above=function.above, below=function.below)
        self._commit(ours, tree, f"Merge branch '{theirs}'", merge=theirs)

    def fork(self):
        name = f"release-{len(self.trees)}"
        self.repository.branch(name)
        self.trees[name] = self.trees["main"]

    def refactor(self):
        branch = self.random.choice(["main", *self.trees])
        self._commit(branch, self._maybe_refactored(self._refactored(self.trees[branch])), "Clean up")

    def mention(self):
        """A commit, or a revert of one, that only cites a fix's number."""
        branch, title = self.random.choice(list(self.trees)), f"Follow up on #{self.random.randrange(BUGS) + 1}"
        self._commit(branch, self._refactored(self.trees[branch]), self.random.choice([title, f'Revert "{title}"']))

    def copy_old_line(self):
        branch = self.random.choice(list(self.trees))
        tree = self.trees[branch]
        function = self.random.choice(tree.functions)
        copy = replace(function, name=f"legacy_{len(self.releases)}", code=SHAPES[function.shape]["broken"][0], above=0)
        self._commit(branch, replace(tree, look_alikes=(*tree.look_alikes, (copy.path, copy.source()))), "Add a helper")

    def _first_tree(self):
        keys, functions = self.random.sample(_KEYS, len(_KEYS)), []
        for bug in range(BUGS):
            for file in self.random.sample(["loader", "engine", "cache"], self.random.choice([1, 1, 2])):
                shape, key = self.random.choice(list(SHAPES)), keys.pop()
                name = f"{self.random.choice(_VERBS)}_{key}"
                functions.append(Function(bug, shape, key, name, f"acme/{file}.py", SHAPES[shape]["broken"][0]))
        return Tree(tuple(functions))

    def _refactored(self, tree):
        """Change the code's place, names, format or neighbours, and not what it does."""
        index, stamp = self.random.randrange(len(tree.functions)), len(self.releases) + 1
        function = tree.functions[index]
        changes = [
            {"above": stamp}, {"below": stamp}, {"extra": function.extra + 1},
            {"total": self.random.choice(_TOTALS)}, {"name": f"{self.random.choice(_VERBS)}_{function.key}_{stamp}"},
            {"path": self.random.choice(tree.functions).path}, {"path": f"acme/split_{stamp}.py"},
        ]  # fmt: skip
        in_file = [{"path": f"acme/core/part_{stamp}.py"}, {"is_reformatted": not function.is_reformatted}]
        change = self.random.choice([*changes, *in_file])
        for other, neighbour in enumerate(tree.functions):
            if other == index or (change in in_file and neighbour.path == function.path):
                tree = tree.changed(other, **change)
        return tree

    def _maybe_refactored(self, tree):
        return self._refactored(tree) if self.random.random() < 0.4 else tree

    def _pick(self, branches, *, works):
        choices = [(name, bug) for name in branches for bug in self.fixes if self.trees[name].works(bug) == works]
        return self.random.choice(choices) if choices else None

    def _places(self, bug):
        return [index for index, function in enumerate(self.trees["main"].functions) if function.bug == bug]

    def _some_places(self, bug):
        places = self._places(bug)
        return [self.random.choice(places)] if self.random.random() < 0.3 else places

    def _with(self, tree, places, form):
        for index in places:
            tree = tree.changed(index, code=self.random.choice(SHAPES[tree.functions[index].shape][form]))
        return tree

    def _noted(self, tree, note):
        return replace(tree, notes=(*tree.notes, note)) if self.random.random() < 0.6 else tree

    def _key(self, bug):
        return self.trees["main"].functions[self._places(bug)[0]].key

    def _title(self, bug):
        return f"Mend {self._key(bug)} (#{bug + 1})"

    def _commit(self, branch, tree, message, **options):
        files = dict.fromkeys(self.trees[branch].files()) | tree.files()
        date = moment("2024-01-01") + timedelta(days=self.random.randrange(365))  # In no order: dates must not decide.
        sha = self.repository.commit(message, files, branch=branch, date=date, **options)
        self.trees[branch] = self.releases[sha] = tree
        return sha
