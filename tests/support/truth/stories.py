"""Invents packages with releases and dependencies, and a script that fails on what the reporter has installed."""

import json
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from textwrap import indent

from packaging.requirements import Requirement

from tests.support.truth import backend
from tests.support.truth.forms import FORMS, Flag, Function, Keyword, Method

STEPS = 6
"""Commits in each package. All but the last are releases."""
LAST = STEPS - 1
_BACKEND = Path(backend.__file__).read_text()
_VERBS = ("load", "merge", "split", "warm", "trace", "pack", "shard", "probe")
_NOUNS = ("cache", "weights", "tokens", "graph", "adapter", "batch", "layers", "prompt")
NEXT_PYTHON = f">=3.{sys.version_info.minor + 1}"
_TRUE_MARKERS = ("", "", "", '; python_version >= "3.8"', '; sys_platform != "win32"')


@dataclass
class Step:
    files: dict = field(default_factory=dict)
    subject: str = "Tidy up"
    needs: list = field(default_factory=list)
    extras: dict = field(default_factory=dict)
    needs_newer_python: bool = False
    is_yanked: bool = False
    is_published: bool = True


class Package:
    def __init__(self, name, major):
        self.name, self.steps = name, [Step() for _ in range(STEPS)]
        self.versions = [f"{major}.{at}.0" for at in range(LAST)]
        self.steps[LAST].is_published = False

    def files(self, at):
        """The repository at one step. A commit after a release still carries that release's number."""
        step = self.steps[at]
        pyproject = [
            '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n\n[project]',
            f'name = "{self.name}"\nversion = "{self.versions[min(at, LAST - 1)]}"',
            f'requires-python = "{NEXT_PYTHON if step.needs_newer_python else ">=3.8"}"',
            f"dependencies = {json.dumps(step.needs)}\n\n[project.optional-dependencies]",
            *(f"{extra} = {json.dumps(needs)}" for extra, needs in step.extras.items()),
        ]
        packaging = {"pyproject.toml": "\n".join(pyproject) + "\n", "backend.py": _BACKEND, "NEWS": f"Step {at}\n"}
        return packaging | {f"{self.name}/__init__.py": ""} | step.files


@dataclass
class Story:
    kind: str
    packages: list[Package]
    """The repository's own comes first."""
    installed: dict[str, int]
    script: str
    works: Callable[[dict[str, int]], bool] = lambda _: False
    """Whether the script passes with each package at these steps."""
    owner: Package | None = None
    """Whose name it is. None where the error is about the reporter's own code."""
    probe: Callable[[str], str] | None = None
    """Makes a script that passes only where this name does what the reporter wanted."""
    name: str = ""
    can_be_rewritten: bool = False
    is_scripts_own_call: bool = False
    fixed_at: int | None = None
    """The step of the own package that mends the failure."""
    beside: dict = field(default_factory=dict)
    extra: str = ""
    is_checkout: bool = False

    @property
    def is_curable(self):
        """Whether another spelling helps, or any set of versions that can be installed together."""
        choices = [[at for at in range(STEPS) if self._can_install(package, at)] for package in self.packages]
        names = [package.name for package in self.packages]
        states = (dict(zip(names, steps, strict=True)) for steps in product(*choices))
        return self.can_be_rewritten or any(self.works(state) and self._is_consistent(state) for state in states)

    def _can_install(self, package, at):
        step = package.steps[at]
        is_at_hand = package is self.packages[0] or (step.is_published and not step.is_yanked)
        return at == self.installed.get(package.name) or (is_at_hand and not step.needs_newer_python)

    def _is_consistent(self, state):
        versions = {each.name: each.versions[min(state[each.name], LAST - 1)] for each in self.packages}
        steps = [package.steps[state[package.name]] for package in self.packages]
        needs = [Requirement(need) for step in steps for need in step.needs + step.extras.get(self.extra, [])]
        return all(versions[need.name] in need.specifier for need in needs if not need.marker or need.marker.evaluate())


def story_of(seed):
    chance = random.Random(seed)
    own = Package(chance.choice(["tinyserve", "fastinfer", "quantlab"]), 1)
    stories = {_own_name: 10, _dependency_name: 5, _old_caller: 1, _bug: 2, _look_alike: 2}
    story = chance.choices(list(stories), list(stories.values()))[0](chance, own)
    _add_hazards(chance, story)
    story.is_checkout = chance.random() < 0.12
    return story


def _words(chance, count):
    pairs = zip(chance.sample(_VERBS, count), chance.sample(_NOUNS, count), strict=True)
    return [f"{verb}_{noun}" for verb, noun in pairs]


def _checked(source):
    return f"{source}assert result == 7, result\n"


def _name_history(chance, package, form, event, at):
    """Gives a package a name to which `event` happens at a step. Returns the name, its successor and its styles."""
    name, successor, *others = _words(chance, 5)
    styles = [chance.choice(form.styles)] * STEPS
    if chance.random() < 0.25 and styles[0] != "conditional":  # The name stays, and is provided in another way.
        turn = chance.randrange(1, STEPS)
        styles[turn:] = [chance.choice([each for each in form.styles if each != "conditional"])] * (STEPS - turn)
    for number, step in enumerate(package.steps):
        has_it = {"added": number >= at, "absent": False, "misspelt": True}.get(event, number < at)
        names = {other: 20 + index for index, other in enumerate(others[: 2 + (number >= at)])}
        names |= {name: 7} if has_it else {successor: 7} if event == "renamed" else {}
        step.files |= form.files(package.name, names, styles[number])
        if event == "moved" and not has_it:
            step.files[f"{package.name}/tools.py"] = form.files("", {name: 7}, "plain")["/ops.py"]
    plain_words = {"added": f"Add {name}", "renamed": f"Rename {name} to {successor}", "moved": f"Move {name}"}
    package.steps[at].subject = chance.choice([plain_words.get(event, "Drop old code"), "Rework the interface"])
    return name, successor, styles


def _own_name(chance, own):
    form = chance.choice(FORMS)
    events = ["added"] * 5 + ["removed"] * 2 + ["renamed"] * 2 + ["misspelt", "absent"]
    event = chance.choice(events + ["moved"] * 3 * isinstance(form, Function))
    at = chance.randrange(1, STEPS if event == "added" else LAST)
    installed = chance.randrange(at) if event == "added" else chance.randrange(at, LAST)
    name, _, styles = _name_history(chance, own, form, event, at)
    is_hidden = styles[0] == "conditional"
    if event == "misspelt":
        name = chance.choice([name[:-1], name + name[-1], name[:-2] + name[-1] + name[-2]])

    def works(state):
        has_it = state[own.name] >= at if event == "added" else state[own.name] < at
        return has_it and not is_hidden and event not in ("misspelt", "absent")

    def probe(name):
        return _checked(form.use(own.name, name))

    kind = f"{event} {type(form).__name__.lower()}, {styles[installed if event == 'misspelt' else at]}"
    can_be_rewritten = event == "moved" or (event in ("renamed", "misspelt") and not is_hidden)
    return Story(kind, [own], {own.name: installed}, probe(name), works, own, probe, name, can_be_rewritten, True)


def _dependency_name(chance, own):
    """The own package, or the script, uses a name that a dependency added or took away."""
    hub, form = Package("modelhub", 0), chance.choice([each for each in FORMS if not isinstance(each, Flag)])
    event, at = chance.choice(["added", "added", "removed", "renamed"]), chance.randrange(1, LAST)
    name, successor, styles = _name_history(chance, hub, form, event, at)
    is_added, edge = event == "added", hub.versions[at]
    theirs = chance.randrange(LAST - 1)
    installed = {own.name: theirs, hub.name: chance.randrange(at) if is_added else chance.randrange(at, LAST)}
    is_direct = chance.random() < 0.35
    right, wrong = (f">={edge}", f"<{edge}") if is_added else (f"<{edge}", f">={edge}")
    declared = chance.choice(
        ["loosely", "wrongly"] if is_direct else ["loosely", "rightly", "elsewhere", "in an extra"]
    )
    later = chance.choice([None, chance.randrange(theirs + 1, STEPS)])
    adapts = later is not None and event == "renamed" and not is_direct
    marker, extra = chance.choice(_TRUE_MARKERS), chance.choice(["", "fast"]) * (declared == "in an extra")
    for number, step in enumerate(own.steps):
        is_later = later is not None and number >= later
        bound = right if is_later else {"rightly": right, "wrongly": wrong}.get(declared, "")
        step.needs = [hub.name + (wrong if adapts and is_later else bound) + marker]
        if declared == "elsewhere":
            step.needs.append(f'{hub.name}{wrong if is_added else "<0.0.1"}; sys_platform == "win32"')
        if declared == "in an extra" and not is_later:
            step.extras = {"fast": [hub.name + right]}
        used = "result = 7\n" if is_direct else form.use(hub.name, successor if adapts and is_later else name)
        step.files[f"{own.name}/serve.py"] = _serving(used)
    if later is not None:
        own.steps[later].subject = f"Follow {hub.name}"

    def works(state):
        has_it = (state[hub.name] >= at) == is_added
        return styles[0] != "conditional" and has_it != (adapts and state[own.name] >= later)

    def probe(name):
        return _checked(form.use(hub.name, name))

    script = probe(name) if is_direct else _checked(f"from {own.name}.serve import serve\nresult = serve()\n")
    kind = f"{event} in a dependency that is required {declared}, {styles[at]}"
    can_be_rewritten = is_direct and event == "renamed" and styles[0] != "conditional"
    story = Story(kind, [own, hub], installed, script, works, hub, probe, name, can_be_rewritten, is_direct)
    story.fixed_at, story.extra = later, extra
    return story


def _old_caller(chance, own):
    """A plug-in that the repository does not know uses a renamed name. The plug-in's latest release is mended."""
    plugin, form, at = Package("plugin", 3), chance.choice(FORMS[:-1]), chance.randrange(1, LAST)
    name, successor, styles = _name_history(chance, own, form, "renamed", at)
    mended = chance.randrange(1, LAST)
    for number, step in enumerate(plugin.steps):
        step.needs = [own.name]
        step.files["plugin/serve.py"] = _serving(form.use(own.name, successor if number >= mended else name))
    installed = {own.name: chance.randrange(at, LAST), plugin.name: chance.randrange(mended)}

    def works(state):
        return styles[0] != "conditional" and (state[own.name] >= at) == (state[plugin.name] >= mended)

    def probe(name):
        return _checked(form.use(own.name, name))

    script = _checked("from plugin.serve import serve\nresult = serve()\n")
    return Story(
        f"renamed under an old caller, {styles[at]}", [own, plugin], installed, script, works, own, probe, name
    )


def _bug(chance, own):
    """The own package stumbles over a name of its own. A later commit mends that, or only touches the line."""
    good, bad = _words(chance, 2)
    at, is_mended = chance.randrange(1, STEPS), chance.random() < 0.75
    template = chance.choice(["sizes.{}", "{}"])
    for number, step in enumerate(own.steps):
        name = good if is_mended and number >= at else bad
        line = f"result = {template.format(name)}(){' + 0' * (number >= at)}\n"
        imports = f"from {own.name} import sizes\nfrom {own.name}.sizes import {good}\n"
        step.files = {
            f"{own.name}/sizes.py": f"def {good}():\n    return 7\n",
            f"{own.name}/serve.py": _serving(imports + line),
        }
    own.steps[at].subject = chance.choice(["Fix serving", "Clean up"])
    script = _checked(f"from {own.name}.serve import serve\nresult = serve()\n")
    story = Story("a bug" if is_mended else "a bug that stays", [own], {own.name: chance.randrange(at)}, script)
    story.works, story.fixed_at = lambda state: is_mended and state[own.name] >= at, at if is_mended else None
    story.owner, story.name, story.probe = (
        own,
        bad,
        lambda name: _checked(f"from {own.name}.sizes import {name} as f\nresult = f()\n"),
    )
    return story


def _look_alike(chance, own):
    """A later release adds the name, and the error is about a namesake in the reporter's own files."""
    form, at = chance.choice([Function(as_attribute=True), Method(), Keyword(), Flag()]), chance.randrange(1, STEPS)
    name, _, _ = _name_history(chance, own, form, "added", at)
    installed = {own.name: chance.randrange(LAST)}
    if isinstance(form, Function):
        story = Story("the reporter's own module", [own], installed, f"from {own.name} import {name}\n")
        story.beside = {f"{own.name}.py": "size = 1\n"}
        for step in own.steps[at:]:
            step.files[f"{own.name}/__init__.py"] = f"def {name}():\n    return 7\n"
        return story
    (theirs,) = form.files("mine", {"keep_going": 1}, "plain").values()
    use = form.use("mine", name).partition("\n")[2]
    return Story(
        f"the reporter's own {type(form).__name__.lower()}", [own], installed, f"import {own.name}\n{theirs}\n{use}"
    )


def _serving(source):
    *imports, last = source.splitlines(keepends=True)
    return f"{''.join(imports)}\n\ndef serve():\n{indent(last, '    ')}    return result\n"


def _add_hazards(chance, story):
    """What makes the obvious command fail: yanked and unpublished releases, a newer Python, a new requirement."""
    for package in story.packages[:2]:
        theirs = story.installed[package.name]
        others = [step for at, step in enumerate(package.steps[:LAST]) if at != theirs and package.name != "plugin"]
        for step in others:
            step.is_yanked, step.is_published = (
                chance.random() < 0.1,
                chance.random() > 0.03 * (package is story.packages[0]),
            )
        if others and chance.random() < 0.15:
            for step in package.steps[chance.randrange(theirs + 1, STEPS) :]:
                step.needs_newer_python = True
    own = story.packages[0]
    if chance.random() < 0.2:
        story.packages.append(Package("helper", 2))
        for step in own.steps[chance.randrange(story.installed[own.name] + 1, STEPS) :]:
            step.needs = [*step.needs, "helper>=2.1"]
            start = f"{own.name}/__init__.py"
            step.files[start] = "import helper\n" + step.files.get(start, "")
