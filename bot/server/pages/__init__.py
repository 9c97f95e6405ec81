"""The pages for maintainers: rendered on the server, behind one password, with no script."""
