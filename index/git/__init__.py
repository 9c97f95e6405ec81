"""Reading a git repository, and never writing to it."""
