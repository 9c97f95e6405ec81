"""The phrase rules for whose turn it is."""

from index.threads.rule_files import Phrases

PHRASES = Phrases(__package__)
says = PHRASES.says
