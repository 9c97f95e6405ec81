"""Issues and pull requests: what they are, how to read them from files, and how each one ended."""
