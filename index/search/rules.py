"""The search's word lists and phrase rules."""

from index.threads.rule_files import Phrases, read_rule_file

PHRASES = Phrases(__package__)
WORDS = {name: frozenset[str](words) for name, words in read_rule_file(__package__, "words").items()}
