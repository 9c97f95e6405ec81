"""The database: tables, migrations, and the reads and writes of what a repository knows."""
