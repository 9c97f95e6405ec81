"""Renders the Markdown templates that each behaviour keeps in its own `templates` folder."""

import re
from functools import cache

import jinja2

from bot.render import markdown


def render(name: str, **values: object) -> str:
    """Nothing is escaped by itself: pass other people's text through `code`, `block` or `plain`."""
    text = _environment().get_template(name).render(**values)
    return re.sub(r"\n{3,}", "\n\n", text).strip()


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bot", "."),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(code=markdown.code_span, block=markdown.code_block, plain=markdown.plain)
    return environment
