"""The speed and memory table: each row beside its reference, in one run."""
