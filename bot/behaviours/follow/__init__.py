"""Keeps each diagnosis true as its thread, the fix and the releases move on."""
