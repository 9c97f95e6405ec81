"""Gets a repository into fixtrail and keeps it current: its git mirror, and its threads."""
