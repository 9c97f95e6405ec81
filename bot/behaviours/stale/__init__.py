"""The stale guard: works out whose turn it is, and stops the stale closures that do not fit."""
