import pytest

from index.code.printed import statements_printing

LOADER = """\
void load(const char * name) {
    // unknown model kind: see the docs
    if (!known(name)) {
        throw error("unknown model kind: '" + name + "'");
    }
    log("unknown model %s", name);
}
"""
FILES = {
    "src/loader.cpp": LOADER,
    "src/main.cpp": 'int main() {\n  fprintf(stderr, "%s: could not start the engine: %s\\n", __func__, why);\n}\n',
    "src/one.go": 'package a\nfunc f() error {\n  return fmt.Errorf("unknown argument: %s", a)\n}\n',
    "src/two.rs": 'fn f() {\n  bail!("unknown argument: {flag}");\n}\n',
    "src/words.py": 'def f():\n  "the disk is full"\n  print("disk is full")\n',
    "tests/test_loader.cpp": LOADER,
}


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "main: could not start the engine: unknown model kind: 'mamba'",
            [("src/loader.cpp", 4, "mamba"), ("src/main.cpp", 2, "unknown model kind: 'mamba'")],
        ),
        ("error: unknown argument: --fast", [("src/one.go", 3, "--fast"), ("src/two.rs", 2, "--fast")]),
        ("the disk is full", []),
    ],
    ids=["innermost first", "every program", "neither a docstring nor half a sentence"],
)
def test_finds_the_statements_that_printed_a_message(repository, codebase, message, expected):
    repository.commit("Start", FILES)
    printers = statements_printing(message, codebase.trees().default_branch())
    assert [(each.path, each.statement.line, each.match.values[-1][1]) for each in printers] == expected
