"""What all of fixtrail's HTML shares: one layout, one stylesheet, and safe rendering."""

from bot.render.html.comments import markdown_to_html
from bot.render.html.rendering import render_page

__all__ = ["markdown_to_html", "render_page"]
