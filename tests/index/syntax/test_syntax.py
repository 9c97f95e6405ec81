import ast

import pytest

from index.syntax import SourceFile, read_syntax
from index.syntax.python_ast import parse


def read(path, text):
    return read_syntax(SourceFile(text.encode()), path)


def at_mark(path, text):
    """The statement on the line that says `here`."""
    line = next(number for number, line in enumerate(text.split("\n"), start=1) if "here" in line)
    return read(path, text).statement_at(line)


@pytest.mark.parametrize(
    ("path", "text", "scope"),
    [
        ("a.py", "class A:\n  @cached\n  async def f(self):\n    x = '''\ndef g():\n'''\n    here()\n", ("A", "f")),
        ("a.py", "type X = int\ndef f[T](x: T):\n  here()\n", ("f",)),
        ("a.py", "def f():\n  pass\nhere()\n", ()),
        ("a.c", "static struct t * f(struct t * a) {\n  if (a) {\n    here();\n  }\n}\n", ("f",)),
        ("a.cpp", "namespace n {\ntemplate <class T>\nT & A<T>::f() const {\n  here();\n}\n}\n", ("A", "f")),
        (
            "a.h",
            "#ifndef A\nclass A {\n  void f() {\n    run([&] {\n      here();\n    });\n  }\n};\n#endif\n",
            ("A", "f"),
        ),
        ("a.m", "void f() {\n  @autoreleasepool {\n  [[a b] set:c[0]\n at:1];\n  here();\n  }\n}\n", ("f",)),
        ("a.cu", "__global__ void k() {}\nvoid f() {\n  k<<<1, 2>>>();\n  here();\n}\n", ("f",)),
        ("a.go", "package a\nfunc (s *S[T]) F() {\n  go func() {\n    here()\n  }()\n}\n", ("S", "F")),
        ("a.rs", "impl<T> Load for S<T> {\n  fn f(&self) {\n    here()\n  }\n}\n", ("S", "f")),
    ],
)
def test_a_line_has_its_scope_and_statement(path, text, scope):
    statement = at_mark(path, text)
    assert (statement.scope, statement.calls) == (scope, ["here"])
    assert [each.scope for each in read(path, text).find_scope(scope)] == ([scope] if scope else [])


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def f():\n if a:\n  x()\n elif b:\n  y()\n else:\n  if (c  # why\n    > 1):\n   here()\n"),
        ("a.cpp", "void f() {\nif (a) x();\nelse if (b) { y(); }\nelse {\nif (c // why\n > 1)\nhere();\n}\n}"),
        ("a.go", "package a\nfunc f() {\nif a {\n} else if b {\n} else {\nif c > 1 {\nhere()\n}\n}\n}\n"),
        ("a.rs", "fn f() {\nif a {\n} else if b {\n} else {\nif c > 1 {\nhere();\n}\n}\n}\n"),
    ],
)
def test_branches_include_the_tests_that_failed_before(path, text):
    branches = [(branch.statement.condition, branch.holds) for branch in at_mark(path, text).branches]
    assert branches == [("a", False), ("b", False), ("c > 1", True)]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", """raise ValueError(f"bad kind '{kind!s}' "\n   f"in layer {n:>2}")"""),
        ("a.py", """raise ValueError("bad kind '%s' in layer %d" % (kind, n))"""),
        ("a.py", """raise ValueError("bad kind '{0}' in layer {at}".format(kind, at=n))"""),
        ("a.py", """log.error("bad kind '%s' in layer %d", kind, n)"""),
        ("a.c", """void f() { fprintf(stderr, "bad kind '%s' in " "layer %" PRId64 "\\n", kind, n); }"""),
        ("a.cpp", """void f() { throw error("bad kind '" + kind + "' in layer " + n); }"""),
        ("a.cpp", """void f() { ENFORCE(a < b, "bad kind '", kind, "' in layer ", n); }"""),
        ("a.cpp", """#define FAIL(kind) \\\n  die("bad kind '%s' in layer %zu", kind, n)\n"""),
        ("a.cc", """void f() { LOG(FATAL) << "bad kind '" << kind << "' in layer " << n; }"""),
        ("a.go", """package a\nfunc f() error { return fmt.Errorf("bad kind '%v' in layer %d", kind, n) }\n"""),
        ("a.rs", """fn f() { panic!("bad kind '{kind}' in layer {:?}", n); }"""),
    ],
)
def test_a_printed_message_gives_back_its_values(path, code):
    (statement,) = (each for each in read(path, code).statements_with("bad kind") if each.strings)
    (template,) = statement.templates
    match = template.match("load: error: bad kind 'q4 k' in layer 12\nexiting")
    assert [(hole.expression, value) for hole, value in match.values][-2:] == [("kind", "q4 k"), ("n", "12")]
    assert template.match("bad kind 'q4' in block 12") is None


@pytest.mark.parametrize(
    ("path", "one", "same", "other"),
    [
        ("a.py", "x = f('a b', c)", 'x = (f(\n  "a "  # why\n  "b",\n  c,\n))', "x = f('a b', d)"),
        ("a.py", "assert (a + b) * c", "assert (\n  (a + b) * c\n), 'why'", "assert a + b * c"),
        ("a.c", "ACME_ASSERT(a < b);", 'ACME_ASSERT(a<b && "why"); // so', "ACME_ASSERT(a <= b);"),
    ],
)
def test_meaning_ignores_layout_and_the_words_of_an_assertion(path, one, same, other):
    wrap = "void f() { %s }" if path == "a.c" else "%s"
    one, same, other = (read(path, wrap % text).statement_at(1).meaning for text in (one, same, other))
    assert one == same != other


def test_a_file_that_parses_in_part_gives_what_can_be_read():
    text = 'API(int) @@ broken( {\n#if A\n  if (a) {\n#else\n  if (b) {\n#endif\n  CHECK(here, "no room");\n }\n}\n'
    statement = at_mark("a.cpp", text)
    assert read("a.cpp", text).is_partial
    assert (statement.kind, statement.strings) == ("assert", ["no room"])


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.cpp", "int a;\0\1"),
        ("a.go", "// Code generated by protoc. DO NOT EDIT.\npackage a\n"),
        ("a.c", "int a;\n" * 400_000),
        ("a.c", "int a[] = {" + "1," * 100_000 + "};"),
        ("a.swift", "let a = 1"),
    ],
    ids=["binary", "generated", "huge", "data", "unknown"],
)
def test_what_is_not_written_code_is_not_read(path, text):
    assert read(path, text) is None


def test_deep_nesting_is_read_without_recursion():
    text = "void f() {" + "if (a) {\n" * 2000 + "\nhere(" + "(" * 2000 + "1" + ")" * 2000 + ");\n" + "}" * 2001
    assert at_mark("a.c", text).calls == ["here"]


def test_newer_python_keeps_its_names_and_lines():
    text = (
        "type Pair[T] = tuple[\n  T, T]\n"
        "class Box[\n  T]:\n  def get[U](self, key): return f'{self.items['key']}'\n"
        "try: pass\nexcept KeyError, OSError: pass\nLAST = 1\n"
    )
    module = parse(SourceFile(text.encode()))
    assert [(type(node), node.lineno) for node in module.body] == [
        (ast.Assign, 1),
        (ast.ClassDef, 3),
        (ast.Try, 6),
        (ast.Assign, 8),
    ]
    assert parse(SourceFile(b"def broken(:\n")) is None
