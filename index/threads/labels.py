"""Tells what a label means, whatever a repository calls it."""

import re

from index.threads.rule_files import Phrases

LABELS = Phrases(__package__, "labels")


def label_means(meaning: str, label: str) -> bool:
    """`meaning` is a table of `labels.toml`, such as `stale` or `keep_open`."""
    return LABELS.says(meaning, re.sub(r"[\W_]+", " ", label.lower().replace("'", "")).strip())
