"""The base of every error that a user can cause and fix."""


class FixtrailError(Exception):
    """Bad input or a missing resource. The message names the cause and is fit to print as it is."""
