"""Loads threads from export files."""
