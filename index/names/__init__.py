"""Finds the name that an error complains of, and the release that added or removed it."""
