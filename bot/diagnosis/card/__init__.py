"""The triage card: all that is known of one report, for maintainers. Unlike a comment, it also shows leads."""
