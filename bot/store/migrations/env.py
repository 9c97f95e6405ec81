"""Alembic's entry point. It runs on the connection that `bot.store.migrate` hands it."""

from typing import Literal

from alembic import context

import bot.store.tables  # noqa: F401 - fills the metadata
from index.store.columns import UtcTime, metadata


def _render_item(kind: str, item: object, _: object) -> str | Literal[False]:
    """A migration must not depend on code that later releases may change."""
    return "sa.DateTime()" if kind == "type" and isinstance(item, UtcTime) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
    render_item=_render_item,
)
with context.begin_transaction():
    context.run_migrations()
