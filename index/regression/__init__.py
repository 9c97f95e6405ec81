"""Regressions: the range that a report gives, the suspects in it, its bisection, and the releases that it affects."""
