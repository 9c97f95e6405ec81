"""Finds where a version has a definition or a module that is not where the reporter looked for it."""

import re
from collections import Counter
from collections.abc import Iterable

from index.code.layout import is_auxiliary
from index.names.probe import UnreadableSource
from index.names.python.outline import Alias, Import, Outline
from index.names.python.scope import Definition, PackageScope, module_of, real_ones

_MOST_FILES = 40
_NAMES_SEARCHED = 3
_FILES_FOLLOWED = 8
_FEWEST_WORDS = 6
# Shares of the words of a definition, and of the names of a module, that must be the same.
_SAME_IF_NEW, _SAME_IF_OLD, _SAME_MODULE = 0.25, 0.6, 0.6


def home_of(scope: PackageScope, name: str) -> Definition | None:
    """The package's only top-level definition of a name."""
    found = _definitions(scope, name)
    return found[0] if len({each.module for each in found}) == 1 else None


def new_home_of(scope: PackageScope, old_scope: PackageScope, module: str, name: str) -> Definition | None:
    """The definition that is the one which a module used to have. A namesake with another body is not."""
    olds = [each for each in real_ones(old_scope.resolve(module, name)) if not each.is_foreign]
    if not olds:
        return None
    old, scored = olds[0], []
    for each in _definitions(scope, old.name):
        likeness = 1.0 if each.module == old.module else _likeness(old_scope.text(old), scope.text(each))
        was_there = old.name in _defined_in(old_scope, each.module)
        if likeness >= (_SAME_IF_OLD if was_there else _SAME_IF_NEW):
            scored.append(((not was_there or each.module == old.module, likeness), each))
    scored.sort(key=lambda pair: pair[0], reverse=True)
    is_tied = len(scored) > 1 and scored[0][0] == scored[1][0] and scored[0][1].module != scored[1][1].module
    return scored[0][1] if scored and not is_tied else None


def path_to(scope: PackageScope, definition: Definition) -> str:
    """The dotted path to import it by. One inside a private module goes by the nearest package that exports it."""
    parts = definition.module.split(".")
    public = next((at for at, part in enumerate(parts) if part.startswith("_")), None)
    for depth in range(public or 0, 0, -1):
        package = ".".join(parts[:depth])
        if scope.file_of(package) and definition in scope.resolve(package, definition.name):
            return f"{package}.{definition.name}"
    return f"{definition.module}.{definition.name}"


def new_module_of(scope: PackageScope, old_scope: PackageScope, module: str) -> str | None:
    """The module or package that now defines what this one did."""
    start = module.replace(".", "/")
    files = [each for each in old_scope.tree.modules() if each == f"{start}.py" or each.startswith(f"{start}/")]
    olds = [module_of(file) for file in files if file.endswith(".py")]
    olds = [each for each in olds[:_MOST_FILES] if _defined_in(old_scope, each)][:_FILES_FOLLOWED]
    votes: Counter[str] = Counter()
    for old in olds:
        new, inner = _successor(scope, old_scope, old), old.removeprefix(module)
        if new and new.endswith(inner):
            votes[new.removesuffix(inner)] += 1
    return next((new for new, count in votes.most_common(1) if 2 * count >= len(olds) and "." in new), None)


def _successor(scope: PackageScope, old_scope: PackageScope, old: str) -> str | None:
    names = _defined_in(old_scope, old)
    last = old.rpartition(".")[2]
    candidates = {module_of(file) for file in scope.tree.modules() if module_of(file).endswith(f".{last}")}
    if scope.tree.containing(last) is not None:
        searched = sorted(names, key=lambda name: (-len(name), name))[:_NAMES_SEARCHED]
        candidates |= {each.module for name in searched for each in _definitions(scope, name)}
    shares: Counter[str] = Counter()
    for new in candidates:
        gained = sorted(names & (_defined_in(scope, new) - _defined_in(old_scope, new)))
        texts = [[_text_of(*where, name) for where in ((old_scope, old), (scope, new))] for name in gained]
        shares[new] = sum(new.endswith(f".{last}") or _likeness(*pair) >= _SAME_IF_NEW for pair in texts)
    (best, share), (_, second) = [*shares.most_common(2), (None, 0), (None, 0)][:2]
    return best if share > second and share >= _SAME_MODULE * len(names) else None


def _text_of(scope: PackageScope, module: str, name: str) -> tuple[str, ...]:
    return next(map(scope.text, scope.resolve(module, name)), ())


def _definitions(scope: PackageScope, name: str) -> list[Definition]:
    defines = re.compile(rf"\s*(?:(?:async )?def |class ){re.escape(name)}\b|\s*{re.escape(name)} *[:=]")
    files = [
        file
        for file in scope.containing(name)
        if not is_auxiliary(file) and any(name in line and defines.match(line) for line in scope.source(file).lines)
    ]
    if len(files) > _MOST_FILES:
        raise UnreadableSource(name)
    found = [
        Definition(module, name, None if isinstance(each.value, Alias) else each.value, each.lines)
        for module in map(module_of, files)
        for each in (scope.outline(module) or Outline()).names.get(name, ())
        if not isinstance(each.value, Import) and not each.is_for_typing
    ]
    return real_ones([each for each in found if each.value] or found)


def _defined_in(scope: PackageScope, module: str) -> set[str]:
    """A module's public functions and classes, or else its constants."""
    names = {name: bound[0].value for name, bound in (scope.outline(module) or Outline()).names.items() if bound}
    own = {name for name, value in names.items() if not isinstance(value, Import) and not name.startswith("_")}
    return {name for name in own if names[name] and not isinstance(names[name], Alias)} or own


def _likeness(first: Iterable[str], second: Iterable[str]) -> float:
    """The share of their words that two definitions have in common. Very short ones are alike only if equal."""
    one, other = (
        set(re.findall(r"\w+", "\n".join(each))) - {"def", "class", "self", "return"} for each in (first, second)
    )
    return float(one == other) if min(len(one), len(other)) < _FEWEST_WORDS else len(one & other) / len(one | other)
