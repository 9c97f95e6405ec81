"""The kinds of name that a script can ask a package for, and the ways in which a package can provide each.

`names` maps each name to a number that its code returns, so a script can tell that it got the right one.
"""

from dataclasses import dataclass
from textwrap import indent

CONDITION = "WITH_ACCELERATOR"
"""The environment variable behind which the style `conditional` hides the last of the names."""
_IF = f'if __import__("os").environ.get("{CONDITION}"):\n'


def _functions(names, parameters=""):
    body = 'def {0}({2}):\n    steps = [{1}, "{1} steps"]\n    return steps[0]\n\n\n'
    return "".join(body.format(name, value, parameters) for name, value in names.items())


def _with_last_hidden(names, parameters=""):
    *shown, last = names.items()
    return _functions(dict(shown), parameters) + _IF + indent(_functions(dict([last]), parameters), "    ")


def _halves(names):
    """Generated names are put together from parts, so no file spells them."""
    return [(*name.split("_", 1), value) for name, value in names.items()]


@dataclass(frozen=True)
class Function:
    as_attribute: bool
    styles = ("plain",) * 4 + ("re-exported",) * 3 + ("lazy",) * 2 + ("starred", "generated", "compiled", "conditional")

    def files(self, package, names, style):
        inner = {f"{package}/_ops.py": _functions(names)}
        table = dict.fromkeys(names, f"{package}._ops")
        lazy = (
            f"import importlib\n\n_LAZY = {table}\n\n\ndef __getattr__(name):\n    if name in _LAZY:\n"
            "        return getattr(importlib.import_module(_LAZY[name]), name)\n"
            '    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")\n'
        )
        loop = f"for verb, noun, value in {_halves(names)}:\n    globals()[f'{{verb}}_{{noun}}'] = lambda n=value: n\n"
        listed = {f"{package}/_made.in": "".join("{} {} {}\n".format(*row) for row in _halves(names))}
        text, others = {
            "plain": (_functions(names), {}),
            "re-exported": (f"from {package}._ops import {', '.join(names)}\n", inner),
            "starred": ("from ._ops import *\n", inner),
            "lazy": (lazy, inner),
            "generated": (loop, {}) if self.as_attribute else ("from ._made import *\n", listed),
            "compiled": ("from ._core import *\n", {f"{package}/_core.pyx": _functions(names)}),
            "conditional": (_with_last_hidden(names), {}),
        }[style]
        return {f"{package}/ops.py": text, **others}

    def use(self, package, name):
        """Source that sets `result`. A dotted name is a whole path."""
        module, _, name = (name if "." in name else f"{package}.ops.{name}").rpartition(".")
        if self.as_attribute:
            return f"import {module}\nresult = {module}.{name}()\n"
        return f"from {module} import {name}\nresult = {name}()\n"


class Module:
    styles = ("plain",) * 5 + ("compiled",)

    def files(self, package, names, style):
        ending = "pyx" if style == "compiled" else "py"
        return {f"{package}/{name}.{ending}": _functions({"run": value}) for name, value in names.items()}

    def use(self, package, name):
        return f"from {name if '.' in name else f'{package}.{name}'} import run\nresult = run()\n"


class Method:
    styles = ("plain",) * 5 + ("inherited",) * 3 + ("generated", "compiled", "conditional")

    def files(self, package, names, style):
        source = _with_last_hidden(names, "self") if style == "conditional" else _functions(names, "self")
        methods = indent(source, "    ")
        loop = f"for verb, noun, value in {_halves(names)}:\n"
        loop += "    setattr(Engine, f'{verb}_{noun}', lambda self, n=value: n)\n"
        if style in ("inherited", "compiled"):
            return {
                f"{package}/_base.{'py' if style == 'inherited' else 'pyx'}": f"class Base:\n{methods}",
                f"{package}/engine.py": f"from {package}._base import Base\n\n\nclass Engine(Base):\n    size = 1\n",
            }
        text = f"class Engine:\n    size = 1\n\n\n{loop}" if style == "generated" else f"class Engine:\n{methods}"
        return {f"{package}/engine.py": text}

    def use(self, package, name):
        return f"from {package}.engine import Engine\nresult = Engine().{name}()\n"


class Keyword:
    styles = ("plain",) * 3 + ("inherited", "dataclass")

    def files(self, package, names, style):
        result = " + ".join(f"self.{name} * {value}" for name, value in names.items())
        total = f"\n    def total(self):\n        return {result}\n"
        start = f"    def __init__(self, {', '.join(f'{name}=0' for name in names)}):\n"
        start += "".join(f"        self.{name} = {name}\n" for name in names)
        fields = "".join(f"    {name}: int = 0\n" for name in names)
        text = {
            "plain": f"class Options:\n{start}{total}",
            "inherited": f"class BaseOptions:\n{start}\n\nclass Options(BaseOptions):{total}",
            "dataclass": f"from dataclasses import dataclass\n\n\n@dataclass\nclass Options:\n{fields}{total}",
        }[style]
        return {f"{package}/options.py": text}

    def use(self, package, name):
        return f"from {package}.options import Options\nresult = Options({name}=1).total()\n"


class Flag:
    styles = ("plain",) * 4 + ("generated",)

    def files(self, package, names, style):
        add = '    parser.add_argument({}, dest="value", action="store_const", const={})\n'
        flags = "".join(add.format(f'"--{name.replace("_", "-")}"', value) for name, value in names.items())
        if style == "generated":
            flags = f"    for verb, noun, value in {_halves(names)}:\n    " + add.format('f"--{verb}-{noun}"', "value")
        parser = f'    parser = argparse.ArgumentParser(prog="{package}", allow_abbrev=False)\n'
        main = f"def main(arguments):\n{parser}{flags}    return parser.parse_args(arguments).value\n"
        return {f"{package}/cli.py": f"import argparse\n\n\n{main}"}

    def use(self, package, name):
        return f'from {package}.cli import main\nresult = main(["--{name.lstrip("-").replace("_", "-")}"])\n'


FORMS = (
    Function(as_attribute=False),
    Function(as_attribute=False),
    Function(as_attribute=True),
    Module(),
    Method(),
    Keyword(),
    Flag(),
)
