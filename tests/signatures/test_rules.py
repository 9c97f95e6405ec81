"""The rule lists are well formed."""

import re
from importlib.resources import files

import pytest

from signatures.rules import read_pairs, read_rules

LISTS = sorted(file.name.removesuffix(".txt") for file in files("signatures.rules").iterdir() if ".txt" in file.name)


@pytest.mark.parametrize("name", LISTS)
def test_no_rule_matches_everything_or_stands_twice(name):
    patterns = [pattern for pattern, _ in read_pairs(name)]
    assert [pattern for pattern in patterns if re.match(pattern, "")] == []
    assert len(set(patterns)) == len(patterns)


def test_a_prefix_names_at_most_one_writer():
    assert [rule for rule in read_rules("log_prefixes") if re.compile(rule).groups > 1] == []


def test_every_crash_has_a_message():
    assert [rule for rule, _ in read_pairs("crashes") if "message" not in re.compile(rule).groupindex] == []
