"""Fixes in C++, Go and Rust, and in tables, are followed as those in Python functions are."""

import pytest

from index.code.facts import Fix

CPP = """\
#include "pool.h"

namespace acme {{

size_t Pool::{name}(const Batch & batch) {{
    size_t size = batch.rows * batch.columns;
    {line}
    reserve(size, batch.device);
    return size;
}}

}}
"""
GO = """\
package acme

func (p *Pool) {name}(batch Batch) int {{
\tsize := batch.Rows * batch.Columns
\t{line}
\tp.reserve(size, batch.Device)
\treturn size
}}
"""
RUST = """\
impl Pool {{
    fn {name}(&mut self, batch: &Batch) -> usize {{
        let mut size = batch.rows * batch.columns;
        {line}
        self.reserve(size, batch.device);
        size
    }}
}}
"""
PADDING = "".join(f"int unused_{number}();\n" for number in range(1100))
LANGUAGES = {"cpp": CPP, "cu": PADDING + CPP, "go": GO, "rs": RUST}
BROKEN, FIXED = "size = align(size, 16) - 1;", "size = align(size, batch.width);"


def release(repository, version, message, files, **options):
    repository.tag(version, repository.commit(message, files, **options))


def answers(codebase, versions):
    return " ".join(codebase.contains(Fix((12,)), codebase.build_of(one)).answer for one in versions.split())


@pytest.mark.parametrize("ending", LANGUAGES)
def test_a_fix_is_followed_through_a_backport_a_move_and_a_revert(repository, codebase, ending):
    def source(line, name="grow"):
        return LANGUAGES[ending].format(line=line, name=name)

    old, new = f"tools/server/pool.{ending}", f"src/memory.{ending}"
    release(repository, "1.0", "Start", {old: source(BROKEN) + source(BROKEN, "shrink")})
    repository.branch("stable")
    release(repository, "1.1", "Align (#12)", {old: source(FIXED) + source(BROKEN, "shrink")})
    wrapped = source(FIXED.replace(", ", ", // Not 16.\n        "))
    release(repository, "1.0.1", "Patch", {old: wrapped + source(BROKEN, "shrink")}, branch="stable")
    release(repository, "1.2", "Move", {old: source(BROKEN, "shrink"), new: source(FIXED, "extend")})
    release(repository, "1.3", "Tidy up", {new: source(BROKEN, "extend")})
    assert answers(codebase, "1.0 1.0.1 1.1 1.2 1.3") == "lacks contains contains contains lacks"


@pytest.mark.parametrize(
    ("later", "answer"),
    [("}\n\tif len(parts) > 0 {\n\t\tshow(parts[0])\n\t}", "contains"), ("}\n\tshow(parts[0])", "lacks")],
)
def test_a_guard_may_be_replaced_by_another_but_not_by_none(repository, codebase, later, answer):
    source = "package acme\n\nfunc prepare() {\n\tif len(parts) == 0 {\n\t\tsplit()\n\t%s\n}\n"
    release(repository, "1.0", "Start", {"get.go": source % "}\n\tshow(parts[0])"})
    release(repository, "1.1", "Mend (#12)", {"get.go": source % "} else {\n\t\tshow(parts[0])\n\t}"})
    release(repository, "1.2", "Always show", {"get.go": source % later})
    assert answers(codebase, "1.0 1.1 1.2") == f"lacks contains {answer}"


@pytest.mark.parametrize(
    ("path", "table"), [("acme/needs.py", "NEEDS = [{}]\n"), ("src/needs.cpp", "const Names NEEDS = {{\n{}\n}};\n")]
)
def test_each_item_of_a_table_counts_on_its_own(repository, codebase, path, table):
    def files(*items):
        return {path: table.format(", ".join(f'"{item}"' for item in ("first", *items, "last")))}

    release(repository, "1.0", "Start", files("core<2", "extra"))
    repository.branch("stable")
    repository.commit("Drop the extra", files("core<2"))
    release(repository, "1.1", "Allow it (#12)", files("core"))
    release(repository, "1.0.1", "Patch", files("core<2", "extra", "more"), branch="stable")
    release(repository, "1.0.2", "Patch", files("core", "extra", "more"), branch="stable")
    assert answers(codebase, "1.0 1.0.1 1.0.2") == "lacks lacks contains"


def test_a_value_that_only_the_old_code_used_may_come_back(repository, codebase):
    source = "class Run:\n    def start(self):\n{}        self.open()\n\n    def step(self):\n        {} += 1\n"
    unused = "        self.count = 0\n"
    release(repository, "1.0", "Start", {"acme/run.py": source.format(unused, "self.count")})
    release(repository, "1.1", "Resume (#12)", {"acme/run.py": source.format("", "self.state.seen")})
    release(repository, "1.2", "Merge badly", {"acme/run.py": source.format(unused, "self.state.seen")})
    release(repository, "1.3", "Go back", {"acme/run.py": source.format(unused, "self.count")})
    assert answers(codebase, "1.0 1.1 1.2 1.3") == "lacks contains contains lacks"


@pytest.mark.parametrize(
    ("fixed", "later"),
    [
        (FIXED, "size = gsl::narrow<size_t>(align(size, static_cast<int>(batch.width)));"),
        ("size = align(static_cast<int64_t>(size), 16) - 1;", "size = align(static_cast<int64_t>(size), 16) - 1;"),
    ],
    ids=["casts added later", "a cast is the whole fix"],
)
def test_casts_count_only_where_they_are_the_fix(repository, codebase, fixed, later):
    for version, message, line in (("1.0", "Start", BROKEN), ("1.1", "Align (#12)", fixed), ("1.2", "Tidy", later)):
        release(repository, version, message, {"pool.cpp": CPP.format(line=line, name="grow"), "NEWS": version})
    assert answers(codebase, "1.0 1.1 1.2") == "lacks contains contains"
