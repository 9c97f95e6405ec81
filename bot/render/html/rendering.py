"""Renders the HTML templates that each behaviour keeps in its own `templates` folder."""

from datetime import UTC, datetime
from functools import cache

import jinja2

from bot.render.evidence import in_english
from bot.render.html.comments import markdown_to_html


def render_page(name: str, /, **values: object) -> str:
    """Every value is escaped. A page extends `render/html/templates/base.html.j2`, and so needs no other file."""
    return _environment().get_template(name).render(**values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bot", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(markdown=markdown_to_html, moment=_moment, in_english=in_english, number="{:,}".format)
    return environment


def _moment(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
