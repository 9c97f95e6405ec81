"""What each language's tree-sitter grammar calls things. To add a language, add a `Grammar` to `GRAMMARS`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import Literal

from tree_sitter import Language, Parser, Tree

from index.syntax.objective_c import as_cpp

StatementKind = Literal[
    "function",
    "class",
    "namespace",
    "macro",
    "directive",
    "if",
    "loop",
    "switch",
    "case",
    "try",
    "catch",
    "with",
    "import",
    "assert",
    "raise",
    "return",
    "jump",
    "other",
]


@dataclass(frozen=True, slots=True, eq=False)
class Grammar:
    name: str
    """Its wheel is `tree-sitter-NAME`."""
    endings: tuple[str, ...]
    blocks: frozenset[str]
    """The node types whose children are statements."""
    kinds: Mapping[str, StatementKind]
    """The kind of each node type. Types that end in `_statement` are statements too."""
    strings: frozenset[str]
    wrappers: frozenset[str] = frozenset()
    """The node types that only add to their last child, as decorators do."""
    rewrite: Callable[[bytes], bytes] = bytes
    """Turns a dialect into what the grammar reads, line for line."""


def _types(names: str) -> frozenset[str]:
    return frozenset(names.split())


def _kinds(types: Mapping[StatementKind, str]) -> dict[str, StatementKind]:
    return {name: kind for kind, names in types.items() for name in names.split()}


PYTHON = Grammar(
    "python",
    (".py", ".pyi"),
    blocks=_types("module block else_clause finally_clause"),
    kinds=_kinds(
        {
            "function": "function_definition",
            "class": "class_definition",
            "if": "if_statement elif_clause",
            "loop": "for_statement while_statement",
            "switch": "match_statement",
            "case": "case_clause",
            "try": "try_statement",
            "catch": "except_clause",
            "with": "with_statement",
            "import": "import_statement import_from_statement future_import_statement",
            "assert": "assert_statement",
            "raise": "raise_statement",
            "return": "return_statement",
            "jump": "break_statement continue_statement",
        }
    ),
    strings=_types("string"),
    wrappers=_types("decorated_definition"),
)

# Metal, OpenCL and HIP have no grammar here, but most of their statements are C++ or CUDA.
CPP = Grammar(
    "cpp",
    (".cpp", ".cc", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".metal", ".cl"),
    blocks=_types("translation_unit compound_statement declaration_list field_declaration_list else_clause"),
    kinds=_kinds(
        {
            "function": "function_definition",
            "class": "class_specifier struct_specifier union_specifier enum_specifier",
            "namespace": "namespace_definition linkage_specification",
            "macro": "preproc_def preproc_function_def",
            "directive": "preproc_if preproc_ifdef preproc_elif preproc_elifdef preproc_else",
            "if": "if_statement",
            "loop": "for_statement for_range_loop while_statement do_statement",
            "switch": "switch_statement",
            "case": "case_statement",
            "try": "try_statement",
            "catch": "catch_clause",
            "import": "preproc_include",
            "raise": "throw_statement",
            "return": "return_statement",
            "jump": "break_statement continue_statement goto_statement",
            "other": "declaration field_declaration template_declaration type_definition preproc_call",
        }
    ),
    strings=_types("string_literal raw_string_literal"),
    wrappers=_types("template_declaration"),
)
C = replace(CPP, name="c", endings=(".c",))
OBJECTIVE_C = replace(CPP, endings=(".m", ".mm"), rewrite=as_cpp)
CUDA = replace(CPP, name="cuda", endings=(".cu", ".cuh", ".hip"))

GO = Grammar(
    "go",
    (".go",),
    blocks=_types("source_file block statement_list field_declaration_list"),
    kinds=_kinds(
        {
            "function": "function_declaration method_declaration",
            "class": "type_spec",
            "if": "if_statement",
            "loop": "for_statement",
            "switch": "expression_switch_statement type_switch_statement select_statement",
            "case": "expression_case type_case communication_case default_case",
            "import": "import_declaration",
            "return": "return_statement",
            "jump": "break_statement continue_statement goto_statement",
        }
    ),
    strings=_types("interpreted_string_literal raw_string_literal"),
    wrappers=_types("type_declaration"),
)

RUST = Grammar(
    "rust",
    (".rs",),
    blocks=_types("source_file block declaration_list match_block else_clause"),
    kinds=_kinds(
        {
            "function": "function_item",
            "class": "impl_item trait_item struct_item enum_item",
            "namespace": "mod_item",
            "macro": "macro_definition",
            "if": "if_expression",
            "loop": "for_expression while_expression loop_expression",
            "switch": "match_expression",
            "case": "match_arm",
            "import": "use_declaration",
            "return": "return_expression",
            "jump": "break_expression continue_expression",
        }
    ),
    strings=_types("string_literal raw_string_literal"),
    wrappers=_types("expression_statement"),
)

GRAMMARS = (PYTHON, C, CPP, OBJECTIVE_C, CUDA, GO, RUST)
_BY_ENDING = {ending: grammar for grammar in GRAMMARS for ending in grammar.endings}
SOURCE_ENDINGS = tuple(_BY_ENDING)


def grammar_of(path: str) -> Grammar | None:
    return _BY_ENDING.get(f".{path.rpartition('.')[2]}") if "." in path else None


def language_of(path: str) -> str | None:
    """`python`, `c`, `cpp`, `cuda`, `go` or `rust`. None for any other file."""
    grammar = grammar_of(path)
    return grammar.name if grammar else None


def parse_tree(content: bytes, grammar: Grammar) -> Tree:
    # A parser belongs to the thread that made it, and costs next to nothing.
    return Parser(_language(grammar.name)).parse(grammar.rewrite(content))


@cache
def _language(name: str) -> Language:
    return Language(import_module(f"tree_sitter_{name}").language())
