"""`name` for native programs. Each is compiled and run, and the bot is given what it printed."""

from datetime import timedelta

import pytest

from tests.support.acme import ask, claim, register
from tests.support.git_repository import GitRepository
from tests.support.native_project import run_program
from tests.support.threads import day

MAIN = """\
#include <stdio.h>
#include <string.h>
#include "src/family.h"

static int pick_splitter(const char * kind) {
    if (strcmp(kind, "bytes") == 0) {
        return 0;
    } else if (strcmp(kind, "words") == 0 || strcmp(kind, "orca") == 0SPLITTERS) {
        return 0;
    } else {
        fprintf(stderr, "error: no such splitter: %s\\n", kind);
        return 1;
    }
}

int main(int argc, char ** argv) {
    const char * arg = argv[1];
    if (!strcmp(arg, "--splitter")) return pick_splitter(argv[2]);
    if (!strcmp(arg, "--family")) {
        const char * wanted = argv[2];
        int family = family_of(wanted);
        if (family == FAMILY_NONE) {
            fprintf(stderr, "error: model family '%s' is not known here\\n", wanted);
            return 1;
        }
        return 0;
    }
    FLAGS
    fprintf(stderr, "error: unrecognised switch %s\\n", arg);
    return 1;
}
"""
FAMILY = """\
#include <string.h>
#include "src/family.h"

static const char * FAMILY_NAMES[] = {
    "heron", "marlin", "walrus", MORE
};

int family_of(const char * name) {
    for (unsigned i = 0; i < sizeof(FAMILY_NAMES) / sizeof(char *); i++) {
        if (strcmp(FAMILY_NAMES[i], name) == 0) return i;
    }
    return FAMILY_NONE;
}
"""
HEADER = {"src/family.h": "enum { FAMILY_NONE = -1 };\nint family_of(const char * name);\n"}
OLD_FLAGS = (
    'if (!strcmp(arg, "--gpus") || !strcmp(arg, "--devices")) return 0;\n    if (!strcmp(arg, "--mlock")) return 0;'
)
NEW_FLAGS = 'if (!strcmp(arg, "--devices")) return 0;\n    if (!strcmp(arg, "--threads")) return 0;'


def main(flags, splitters=""):
    return {"src/main.cpp": MAIN.replace("FLAGS", flags).replace("SPLITTERS", splitters)}


def families(more="", path="src/family.cpp"):
    return {path: FAMILY.replace("MORE", more)}


START = {
    "CMakeLists.txt": "project(acme)\nadd_executable(acme src/main.cpp)\n",
    **HEADER,
    **main(OLD_FLAGS),
    **families(),
}
BENCH = 'int main(int n, char ** v) {\n    return strcmp(v[1], "--threads") == 0;\n}\n'
DECOYS = {
    "convert.py": 'FAMILIES = ["heron", "marlin", "walrus", "orca", "puffin"]\n',
    "tests/families.cc": 'const char * all[] = {"heron", "marlin", "walrus", "orca"};\n',
    "docs/models.md": '"orca" and "--threads"\n',
    "tools/bench/bench.cc": BENCH,
}
STEPS = [
    DECOYS,
    {"src/family.cpp": None, **families('"orca"', "src/families.cpp")},
    main(NEW_FLAGS, ' || strcmp(kind, "heron") == 0'),
]


def history_of(path, *commits, tag="b{}"):
    """Commit N is pull request N, and is tagged."""
    history = GitRepository(path)
    for number, files in enumerate(commits, 1):
        history.commit(f"Change (#{number})", files, date=day(number))
        history.tag(tag.format(number))
    return history


def report(history, tag, *arguments, typed="acme", stated=True):
    output = run_program(history, tag, *arguments)
    assert output, "the program was meant to fail"
    banner = f"version: {tag[1:]} ({history.sha(tag)[:8]})" if tag[0] == "b" else f"acme version is {tag[1:]}"
    return f"{banner if stated else ''}\n\n```\n$ ./{typed} {' '.join(arguments)}\n{output}```\n"


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return history_of(tmp_path_factory.mktemp("engine"), START, *STEPS)


@pytest.fixture
def acme(workspace, engine):
    return register(workspace, engine, package="acme")


@pytest.mark.parametrize(
    ("arguments", "number"),
    [(["--family", "orca"], 3), (["--splitter", "heron"], 4), (["--threads"], 4)],
    ids=["table", "comparisons", "flag"],
)
def test_a_name_arrives_in_the_table_that_decides(acme, engine, arguments, number):
    """Before that it stands in another table, in the converter, the tests, the docs or another program."""
    found = ask(acme, report(engine, "b1", *arguments))
    added = {"check": "name", "package": "acme", "change": "added", "release": f"b{number}", "pull": number}
    assert (found.verdict, claim(found)) == ("upgrade", {**added, "subject": arguments[-1]})
    assert "pip" not in found.comment
    assert run_program(engine, f"b{number}", *arguments) == ""


def test_with_no_version_the_error_shows_that_they_lack_it(acme, engine):
    found = ask(acme, report(engine, "b1", "--family", "orca", stated=False))
    assert (found.verdict, claim(found)["release"]) == ("upgrade", "b3")


def test_a_removed_flag_gets_its_other_spelling_or_the_last_build(acme, engine):
    found = ask(acme, report(engine, "b4", "--gpus"))
    assert (claim(found)["change"], claim(found)["release"], found.findings[0].replacement) == (
        "removed",
        "b4",
        "--devices",
    )
    assert "go back to acme b3" in ask(acme, report(engine, "b4", "--mlock")).comment


def test_a_name_that_is_nowhere_or_misspelt(acme, engine):
    assert "upgrading will not help" in ask(acme, report(engine, "b4", "--family", "lynx")).comment
    assert ask(acme, report(engine, "b4", "--family", "walrsu")).findings[0].replacement == "walrus"
    assert ask(acme, report(engine, "b4", "--thraeds")).findings[0].replacement == "--threads"


def test_a_name_that_only_the_converter_has_gets_no_claim(acme, engine):
    assert ask(acme, report(engine, "b4", "--family", "puffin")).verdict == "none"


def test_another_programs_flag_gets_no_claim(acme, engine):
    assert ask(acme, report(engine, "b1", "--threads", typed="whale")).verdict == "none"


@pytest.mark.parametrize(
    "change",
    [
        {"src/family.cpp": "// Generated by make. Do not edit.\n" + FAMILY.replace("MORE", '"lynx"')},
        {"src/family.cpp": FAMILY.replace("MORE", '"lynx"') + "//" + "x" * 4_200_000},
        {"src/family.cpp": FAMILY.replace("MORE", '"lynx"') + "\0"},
        families('\n#include "more.inc"\n'),
        {"src/family.cpp": FAMILY.replace("MORE", "").replace("return FAMILY_NONE", "return from_plugin(name)")},
        {"lib/libfamilies.so": "\0ELF"},
    ],
    ids=["generated", "huge", "binary", "included", "plug-in", "compiled"],
)
def test_what_cannot_be_read_gives_silence(workspace, tmp_path, change):
    history = history_of(tmp_path / "engine", START, change)
    assert (
        ask(register(workspace, history, package="acme"), report(history, "b1", "--family", "lynx")).verdict == "none"
    )


GO = """\
package main

import (
    "flag"
    "fmt"
    "os"
)

func load(kind string) error {
    switch kind {
    case "HeronForCausalLM", "MarlinForCausalLM"MORE:
        return nil
    default:
        return fmt.Errorf("unsupported architecture %q", kind)
    }
}

func main() {
    kind := flag.String("kind", "HeronForCausalLM", "the model's class")
    FLAGS
    flag.Parse()
    if err := load(*kind); err != nil {
        fmt.Fprintln(os.Stderr, "Error:", err)
    }
}
"""
RUST = """\
fn parse(name: &str) -> Result<u8, String> {
    match name.to_lowercase().as_str() {
        "heron" | "marlin" => Ok(1),
        MORE
        other => Err(format!("Unknown architecture `{other}`.")),
    }
}

fn main() {
    if let Err(error) = parse(&std::env::args().nth(1).unwrap()) {
        eprintln!("Error: {error}");
    }
}
"""


def test_go(workspace, tmp_path):
    old = {"go.mod": "module example.org/acme\n\ngo 1.18\n", "main.go": GO.replace("MORE", "").replace("FLAGS", "")}
    new = {"main.go": GO.replace("MORE", ', "OrcaForCausalLM"').replace("FLAGS", 'flag.Bool("think", false, "")')}
    history = history_of(tmp_path / "engine", old, new, tag="v0.{}.0")
    acme = register(workspace, history, package="acme")
    assert claim(ask(acme, report(history, "v0.1.0", "--kind", "OrcaForCausalLM")))["release"] == "0.2.0"
    output = run_program(history, "v0.1.0", "--think").replace("acme.bin", "acme")
    assert claim(ask(acme, f"acme version is 0.1.0\n\n```\nError: {output}```"))["release"] == "0.2.0"


def test_rust(workspace, tmp_path):
    old = {"Cargo.toml": '[package]\nname = "acme"\n', "src/main.rs": RUST.replace("MORE", "")}
    history = history_of(
        tmp_path / "engine", old, {"src/main.rs": RUST.replace("MORE", '"orca" => Ok(2),')}, tag="v0.{}.0"
    )
    found = ask(register(workspace, history, package="acme"), report(history, "v0.1.0", "Orca"))
    assert (claim(found)["subject"], claim(found)["release"]) == ("orca", "0.2.0")


CLAP = """\
#[derive(Clone, ValueEnum)]
enum Format {
    Awq,
    /// Slow.
    BitsAndBytes,FORMATS
}

#[derive(Deserialize)]
#[serde(tag = "model_type", rename_all = "snake_case")]
enum Config {
    Bert(BertConfig),
    #[serde(rename = "xlm-roberta")]
    Roberta(BertConfig),CONFIGS
}

#[derive(Parser)]
struct Args {
    #[clap(long, env)]
    port: u16,FIELDS
    max_batch: u32,
}

fn main() {}
"""


@pytest.mark.parametrize(
    ("error", "release"),
    [
        ("error: unexpected argument '--top-k' found\n\nUsage: acme [OPTIONS]", "0.2.0"),
        ("error: invalid value 'fp8' for '--format <FORMAT>'\n  [possible values: awq, bits-and-bytes]", "0.2.0"),
        ("Error: unknown variant `qwen_moe`, expected `bert` or `xlm-roberta` at line 3", "0.2.0"),
        ("error: unexpected argument '--top-k' found\n\nUsage: cargo [OPTIONS]", None),
        ("error: unexpected argument '--max-batch' found\n\nUsage: acme [OPTIONS]", None),
    ],
)
def test_names_that_a_library_derives(workspace, tmp_path, error, release):
    """The errors are written out, since compiling clap and serde would need the network."""
    added = {
        "FORMATS": "\n    Fp8,",
        "CONFIGS": "\n    QwenMoe(Other),",
        "FIELDS": "\n    #[clap(long)]\n    top_k: u8,",
    }
    old = new = CLAP
    for place, text in added.items():
        old, new = old.replace(place, ""), new.replace(place, text)
    start = {"Cargo.toml": '[package]\nname = "acme"\n', "src/main.rs": old}
    history = history_of(tmp_path / "engine", start, {"src/main.rs": new}, tag="v0.{}.0")
    found = ask(register(workspace, history, package="acme"), f"acme version is 0.1.0\n\n```\n{error}\n```")
    assert [finding.release for finding in found.findings] == ([release] if release else [])


def test_an_operator_that_a_macro_registers(workspace, tmp_path):
    check = 'void check(Node & n) {\n  if (!known(n.type)) {\n    FAIL("Operator ", n.type, " is not registered");\n}}'
    start = {"CMakeLists.txt": "project(acme)", "src/graph.cc": check, "src/ops/add.cc": "REGISTER_OPERATOR(Add, 1);\n"}
    steps = (
        {"tests/gelu.cc": "REGISTER_OPERATOR(Gelu, 1);\n"},
        {"src/ops/gelu.cc": "REGISTER_OPERATOR(\n    Gelu, 1);\n"},
    )
    acme = register(workspace, history_of(tmp_path / "engine", start, *steps, tag="v0.{}.0"), package="acme")
    error = "acme version is 0.1.0\n\n```\nRuntimeError: Operator {} is not registered\n```"
    assert claim(ask(acme, error.format("Gelu")))["release"] == "0.3.0"
    assert ask(acme, error.format("Swish")).verdict == "none"


def test_a_key_that_the_users_file_lacks_is_no_refusal(workspace, tmp_path):
    source = MAIN.replace("model family '%s' is not known here", "key not found in model: %s").replace("FLAGS", "")
    history = history_of(tmp_path / "engine", START | {"src/main.cpp": source.replace("SPLITTERS", "")})
    found = ask(register(workspace, history, package="acme"), report(history, "b1", "--family", "lynx.window"))
    assert found.verdict == "none"


@pytest.mark.parametrize(("later", "verdict"), [(30, "explained"), (500, "none")])
def test_nobody_is_sent_back_years_for_a_value(workspace, tmp_path, later, verdict):
    history = history_of(tmp_path / "engine", START | families('"orca"'), families())
    history.commit("Change (#3)", {"NEWS": "."}, date=day(2) + timedelta(days=later))
    history.tag("b3")
    body = report(history, "b3", "--family", "orca")
    assert ask(register(workspace, history, package="acme"), body, on=600).verdict == verdict
