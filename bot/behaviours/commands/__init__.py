"""The `/fixtrail` commands that people give in issue comments."""
