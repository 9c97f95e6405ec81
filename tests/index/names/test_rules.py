"""The rules for reading errors and declarations, and for near spellings."""

import re

import pytest

from index.names.reading import RULES
from index.names.spelling import meant_by
from index.names.tables.declared import DECLARATIONS, declaration


@pytest.mark.parametrize("rule", RULES["error"], ids=lambda rule: rule["example"][:40])
def test_each_error_rule_is_the_first_to_read_its_example(rule):
    assert next(each for each in RULES["error"] if re.search(each["pattern"], rule["example"], re.ASCII)) is rule


@pytest.mark.parametrize(("example", "rule"), [row for rules in DECLARATIONS.values() for row in rules.items()])
def test_each_declaration_fits_its_example_and_no_other_name(example, rule):
    assert declaration(rule, "top-k").search(example)
    assert not declaration(rule, "top").search(example)


@pytest.mark.parametrize(
    ("typed", "known", "meant"),
    [
        ("workdir", ["work_dir", "work"], "work_dir"),
        ("bacth_size", ["batch_size"], "batch_size"),
        ("tokeniser", ["tokenizer"], "tokenizer"),
        ("--no-conversatoinx", ["--no-conversation"], "--no-conversation"),
        ("gemma3", ["gemma2", "gemma"], None),
        ("q_proj", ["k_proj"], None),
        ("encoder_size", ["decoder_size"], None),
        ("deserialize", ["serialize"], None),
        ("stap", ["step", "stop"], None),
    ],
)
def test_near_spellings(typed, known, meant):
    assert meant_by(typed, known) == meant
