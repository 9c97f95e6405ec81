"""Real programs, compiled at several commits: their output is traced to a statement, a build and a fix."""

import pytest

from bot.diagnosis.card.facts import card_of
from tests.support.acme import ask, project, register
from tests.support.git_repository import GitRepository, Pin
from tests.support.native_project import run_program
from tests.support.threads import day

MACROS = """\
#include <stdio.h>
#include <stdlib.h>
#define ACME_MAX_EXPERTS 8
#define ACME_ASSERT(x) if (!(x)) fprintf(stderr, "%s:%d: ACME_ASSERT(%s) failed\\n", __FILE__, __LINE__, #x), exit(1)
"""
MAIN = """\
#include <assert.h>
#include "src/acme.h"

namespace acme {
void load(int experts, int rows, int heads) {
    ACME_ASSERT(experts <= ACME_MAX_EXPERTS);
    assert(rows >= 4 &&
           rows % 2 == 0);
    if (heads > 16) {
        fprintf(stderr, "error: the rope_layout has no room for %d heads\\n", heads);
        exit(1);
    }
}
}

int main(int, char ** argv) {
    acme::load(atoi(argv[1]), atoi(argv[2]), atoi(argv[3]));
}
"""
EXPERTS, ROWS, HEADS = ("9", "4", "1"), ("1", "2", "1"), ("1", "4", "32")


def history_of(path, first, *steps):
    """Commits a day apart, tagged b1, b2 and so on. A step replaces a text in a file."""
    history = GitRepository(path)
    history.commit("Start", first, date=day(0), author="ada")
    history.tag("b1")
    for number, (subject, file, old, new) in enumerate(steps, start=2):
        assert old in history.read(file)
        history.commit(subject, {file: history.read(file).replace(old, new)}, date=day(number), author="bo")
        history.tag(f"b{number}")
    return history


def report(history, at, *arguments, stated=True):
    banner = f"version: {at[1:]} ({history.sha(at)[:7]})\n" if stated else ""
    return f"```\n{banner}{run_program(history, at, *arguments)}```"


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return history_of(
        tmp_path_factory.mktemp("acme"),
        {"CMakeLists.txt": "project(acme)", "src/acme.h": MACROS, "src/main.cpp": MAIN},
        ("Explain loading (#2)", "src/main.cpp", "namespace acme {", "// Loads.\n\n\nnamespace acme {"),
        ("Fix a name (#3)", "src/main.cpp", "rows", "n_rows"),
        ("Support more experts (#4)", "src/acme.h", "EXPERTS 8", "EXPERTS 256"),
        ("Allow two rows (#5)", "src/main.cpp", "n_rows >= 4", "n_rows >= 2"),
        ("Allow 64 heads (#6)", "src/main.cpp", "heads > 16", "heads > 64"),
    )


@pytest.fixture
def acme(workspace, engine):
    return register(workspace, engine, package="acme")


@pytest.mark.parametrize(
    ("arguments", "line", "pull", "did"),
    [
        (EXPERTS, 6, 4, "raises `ACME_MAX_EXPERTS`"),
        (ROWS, 7, 5, "loosens"),
        (HEADS, 10, 6, "loosens"),
    ],
    ids=["a named limit", "the C library's assert, renamed on the way", "a message with no line"],
)
def test_a_failure_is_traced_to_the_build_that_cures_it(acme, engine, arguments, line, pull, did):
    found = ask(acme, report(engine, "b1", *arguments), on=9)
    card = card_of(found)

    assert (card.crash.path, card.crash.line, card.crash.function) == ("src/main.cpp", line, "load")
    assert (card.change.commit.pull, card.authors[0]) == (6, "bo")
    assert (found.verdict, found.fix.pulls, found.fix.first_release) == ("upgrade", (pull,), f"b{pull}")
    assert did in found.comment
    assert "pip" not in found.comment
    assert run_program(engine, f"b{pull}", *arguments) == ""


def test_a_move_and_a_renaming_are_no_fix(acme, engine):
    found = ask(acme, report(engine, "b1", *ROWS), on=4.5)
    assert (found.verdict, card_of(found).change.commit.pull) == ("none", 3)


def test_the_file_and_line_date_a_build_that_is_not_stated(acme, engine):
    assert ask(acme, report(engine, "b1", *ROWS, stated=False)).build.releases == ("b1",)
    assert ask(acme, report(engine, "b4", *ROWS, stated=False)).build.releases == ("b3", "b4")


def test_a_line_that_does_not_fit_the_stated_build_disputes_it(acme, engine):
    body = report(engine, "b1", *ROWS).replace(f"1 ({engine.sha('b1')[:7]}", f"4 ({engine.sha('b4')[:7]}")
    found = ask(acme, body, on=9)
    assert found.build.is_disputed
    assert "You are running" not in found.comment


def test_another_projects_file_of_the_same_name_is_not_ours(acme):
    found = ask(acme, "```\n/opt/other/src/main.cpp:6: OTHER_ASSERT(size > 0) failed\n```")
    assert (found.build.releases, card_of(found).crash) == ((), None)


GO = """\
package main

import "os"

type model struct{ layers []int }

func (m *model) layer(at int) int {
	return m.layers[at]
}

func main() {
	(&model{}).layer(len(os.Args))
}
"""
RUST = """\
fn main() {
    let blocks = std::env::args().count();
    assert!(blocks >= 4, "the kv_cache needs more than {blocks} blocks");
}
"""


@pytest.mark.parametrize(
    ("files", "path", "line", "change"),
    [
        (
            {"go.mod": "module acme\n\ngo 1.18\n", "main.go": GO},
            "main.go",
            8,
            ("\treturn m.layers[at]\n", "\tif at < len(m.layers) {\n\t\treturn m.layers[at]\n\t}\n\treturn 0\n"),
        ),
        ({"Cargo.toml": '[package]\nname = "acme"\n', "src/main.rs": RUST}, "src/main.rs", 3, (">= 4", ">= 1")),
    ],
    ids=["go", "rust"],
)
def test_a_panic_is_traced_to_its_fix(workspace, tmp_path, files, path, line, change):
    history = history_of(tmp_path / "acme", files, ("Fix small models (#2)", path, *change))
    found = ask(register(workspace, history, package="acme"), report(history, "b1"), on=9)

    assert (card_of(found).crash.path, card_of(found).crash.line) == (path, line)
    assert (found.verdict, found.fix.first_release) == ("upgrade", "b2")
    assert run_program(history, "b2") == ""


def test_an_assertion_in_a_submodule_is_fixed_by_the_release_that_moves_its_pin(workspace, tmp_path, engine):
    pins = [{"vendor/engine": Pin(engine.sha(tag))} for tag in ("b1", "b3", "b4")]
    outer = project(tmp_path / "outer", pins[0])
    for minor in (1, 2):
        outer.commit("Move the pin", pins[minor], date=day(10 + minor))
        outer.tag(f"v1.{minor}.0")
    acme = register(workspace, outer, dependencies={"engine": str(engine.path)})
    found = ask(acme, f"acme==1.0.0\n\n```\n{run_program(engine, 'b1', *EXPERTS)}```")

    assert (found.verdict, found.fix.first_release) == ("upgrade", "1.2.0")
    assert "#4" not in found.comment
