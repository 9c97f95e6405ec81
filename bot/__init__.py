"""Decides and speaks: the behaviours, the GitHub client, the server and the command line."""
