"""A repository's own documentation, and the sections of it that answer a report."""
