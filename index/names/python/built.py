"""Tells whether a version may generate or compile a name that its Python source does not have."""

import re

from pathspec import GitIgnoreSpec

from index.code.trees import Tree
from index.names.probe import is_shipped, lines_with
from index.names.spelling import whole_word

_BUILD_FILE = re.compile(
    r"(?:^|/)(?:setup\.(?:py|cfg)|\w*build\w*\.(?:py|sh|rs)|CMakeLists\.txt|Makefile|meson\.build|BUILD(?:\.bazel)?"
    r"|(?:pyproject|Cargo)\.toml|[\w.-]+\.(?:cmake|bzl))$"
)
_COMPILED_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".cu", ".rs", ".pyx", ".pxi", ".i")
_TEMPLATES = (".proto", ".thrift", ".fbs", ".pyx", ".in", ".j2", ".jinja", ".tmpl", ".template")
_GENERATED_ENDING = re.compile(r"_pb2(?:_grpc)?$|_grpc$")
_NATIVE_MODULE = r"(?:_MODULE\w*\(\s*|PyInit_|%module\s+|\b(?:fn|mod)\s+|_submodule\w*\(\s*\"|PyModule::new.*\")"
_NATIVE_BINDING = re.compile(r"PYBIND11|NB_MODULE|pybind11|nanobind|Python\.h|pyo3|torch/extension\.h|%module")


def builds_module(tree: Tree, dotted: str) -> bool:
    """Whether the build may make this module. A wheel has all that was made, so there only compiled parents count."""
    parent, _, word = dotted.rpartition(".")
    stem = _GENERATED_ENDING.sub("", word)
    paths = [f"{prefix}{dotted.replace('.', '/')}" for prefix in tree.layout.prefixes]
    for path in tree.files():
        name = path.rpartition("/")[2]
        is_source = name.partition(".")[0] == stem and name.endswith(_TEMPLATES)
        if is_source or any(f"{each}/".startswith(f"{path}/") for each in paths):  # A submodule, or a link.
            return True
    if tree.commit is None:
        return False
    if any(_is_ignored(tree, path + ending) for path in paths for ending in (".py", "/__init__.py")):
        return True
    native = re.compile(_NATIVE_MODULE + re.escape(word) + r"\b")
    if any(native.search(line) for _, line in lines_with(tree, word, _is_compiled)):
        return True
    # A build file names what it makes by its path, as a file, or as a target.
    named = re.compile(
        rf"(?:{re.escape(parent.rpartition('.')[2])}[./]|module\w*\(\W*|name\s*=\s*\W|TARGETS\s+){re.escape(word)}\b"
        rf"|\b{re.escape(word)}\.(?:py|so|pyd)\b"
    )
    return any(named.search(line) for _, line in lines_with(tree, word, _is_build_file))


def compiles(tree: Tree, word: str) -> bool:
    """Whether native code, Cython or a stub spells a name, in a way that may bind it for Python."""
    spelt = whole_word(word)
    for path in tree.search(word, lambda path: _is_compiled(path) or path.endswith((".pyi", *_TEMPLATES))).paths:
        source = tree.read(path)
        text = "\n".join(source.lines) if source else ""
        is_binding = not path.endswith(_COMPILED_SOURCES[:-3]) or _NATIVE_BINDING.search(text)
        if f'"{word}"' in text or (is_binding and spelt.search(text)):
            return True
    return False


def _is_compiled(path: str) -> bool:
    return path.endswith(_COMPILED_SOURCES) and is_shipped(path)


def _is_build_file(path: str) -> bool:
    return bool(_BUILD_FILE.search(path)) and is_shipped(path)


def _is_ignored(tree: Tree, path: str) -> bool:
    parts = path.split("/")
    for depth in range(len(parts)):
        rules = tree.read("/".join([*parts[:depth], ".gitignore"]))
        try:
            if rules and GitIgnoreSpec.from_lines(rules.lines).match_file("/".join(parts[depth:])):
                return True
        except (ValueError, re.error):
            return True
    return False
