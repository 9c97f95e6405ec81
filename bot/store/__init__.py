"""The bot's own tables, the schema's migrations, and backups."""
