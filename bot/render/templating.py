"""Renders the Markdown templates that each behaviour keeps in its own `templates` folder."""

import re
from functools import cache

import jinja2

from bot.render import markdown


def render(name: str, **values: object) -> str:
    """Nothing is escaped by itself: pass other people's text through `code`, `block` or `plain`."""
    text = environment().get_template(name).render(**values)
    return re.sub(r"\n{3,}", "\n\n", text).strip()


@cache
def environment() -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.PackageLoader("bot", "."),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters.update(code=markdown.code_span, block=markdown.code_block, plain=markdown.plain)
    made.filters.update(listed=_listed, bullets=lambda items: "\n".join(f"- {item}" for item in items))
    made.filters.update(sentence=lambda text: re.sub(r"^[a-z](?=[a-z]* )", lambda first: first[0].upper(), text))
    made.filters.update(
        lead=lambda text: re.sub(r"^.+?(?:\.(?= |$)|。|$)", r"**\g<0>** ", text, count=1).replace("  ", " ")
    )
    return made


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
