"""What a repository's stale bots do, read from their configuration."""
