"""The `fixtrail` command."""
