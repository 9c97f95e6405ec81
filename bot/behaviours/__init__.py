"""What the bot does on an event or a schedule: commands, diagnoses, the stale guard and the digest."""
