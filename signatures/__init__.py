"""Text in, facts out: the failures and the environment in a bug report."""
