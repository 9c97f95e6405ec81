"""Settings: the operator's, from the environment, and each repository's, from its own file."""
