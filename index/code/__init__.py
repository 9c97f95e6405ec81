"""Git history and published wheels: which code a report came from, and whether it has a fix."""
