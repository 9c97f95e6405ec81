"""Reads a repository's issues and pull requests through GraphQL, which names what REST leaves out."""
