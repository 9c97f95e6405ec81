"""What the bot would have said on a repository's own history."""
