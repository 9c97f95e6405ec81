"""Probes for a name that a program refuses in words of its own, in any language that `index.syntax` reads."""
