"""Runs the example that stands beside each phrase rule."""

import re


def unmatched_examples(phrases):
    """The examples that their own rule misses."""
    rules = [(kind, *rule) for kind, table in phrases.rules.items() for rule in table.items()]
    assert rules
    return [
        (kind, example)
        for kind, example, pattern in rules
        if not (re.search(pattern, example, re.ASCII) and phrases.says(kind, example))
    ]
