"""Probes for the names of a Python package. They read source through `ast`, whose types stay inside this folder."""

from index.code.trees import Tree
from index.names.probe import Probe
from index.names.python.calls import CallProbe, RequestFieldProbe
from index.names.python.members import AttributeProbe, FeatureProbe
from index.names.python.modules import ExportProbe, ModuleProbe
from index.names.python.values import ChoiceProbe, FlagProbe, ModelProbe
from index.names.reading import Name, NameKind

_PROBES: dict[NameKind, type[Probe]] = {
    "module": ModuleProbe,
    "import": ExportProbe,
    "module-attribute": ExportProbe,
    "attribute": AttributeProbe,
    "keyword": CallProbe,
    "argument-count": CallProbe,
    "required-argument": CallProbe,
    "flag": FlagProbe,
    "command": FlagProbe,
    "choice": ChoiceProbe,
    "architecture": ModelProbe,
    "model-type": ModelProbe,
    "model-family": ModelProbe,
    "feature": FeatureProbe,
}


def python_probe(name: Name, newest: Tree) -> Probe:
    return RequestFieldProbe(name, newest) if name.kind == "request-field" else _PROBES[name.kind](name)
