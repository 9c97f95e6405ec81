"""Reading published wheels, from a folder or a package index. Their code is never run."""
