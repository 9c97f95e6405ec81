"""Turns values into Markdown and HTML, keeping other people's text as text."""
