"""Finds the change that fixed a report, or caused it, in the git history itself."""
