"""Gives a new server its GitHub App, through a page behind a one-time link."""
