"""What a version of a package requires, read from its packaging files without running them."""
