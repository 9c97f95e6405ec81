"""Repositories, their threads, and what the search derives from them."""

import sqlalchemy as sa

from index.store.columns import UtcTime, metadata, repository_key


def _actor_columns() -> list[sa.schema.SchemaItem]:
    return [
        sa.Column("login", sa.Text, nullable=False),
        sa.Column("is_bot", sa.Boolean, nullable=False),
        sa.Column("association", sa.Text, nullable=False),
    ]


repositories = sa.Table(
    "repositories",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("lowercase_name", sa.Text, nullable=False, unique=True),
    sa.Column("git", sa.Text),
    sa.Column("wheels", sa.Text),
    sa.Column("package", sa.Text),
    sa.Column("github_id", sa.BigInteger, unique=True),
    sa.Column("installation_id", sa.BigInteger),
    sa.Column("last_change", sa.BigInteger, nullable=False, server_default="0"),
    sa.Column("dependencies", sa.JSON, nullable=False, server_default="{}"),
    sa.Column("packages", sa.JSON, nullable=False, server_default="{}"),
    sa.Column("is_public", sa.Boolean, nullable=False, server_default=sa.false()),
    # Ids name cache folders and in-memory indexes, so a removed repository's id must not come back.
    sqlite_autoincrement=True,
)

threads = sa.Table(
    "threads",
    metadata,
    repository_key(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    *_actor_columns(),
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Column("updated_at", UtcTime),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("state_reason", sa.Text),
    sa.Column("closed_at", UtcTime),
    sa.Column("labels", sa.JSON, nullable=False),
    sa.Column("assignees", sa.JSON, nullable=False),
    sa.Column("milestone", sa.Text),
    sa.Column("locked", sa.Boolean, nullable=False),
    sa.Column("merged_at", UtcTime),
    sa.Column("merge_commit", sa.Text),
    sa.Column("change", sa.BigInteger, nullable=False),
    sa.Column("indexed_by", sa.Text, nullable=False, comment="The indexer's version; empty after a change."),
    sa.Column("body", sa.Text, nullable=False),
    sa.Column("issue_type", sa.Text),
    sa.Index(None, "repository_id", "created_at"),
    sa.Index(None, "repository_id", "indexed_by", "created_at"),
)

comments = sa.Table(
    "comments",
    metadata,
    repository_key(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("id", sa.BigInteger, primary_key=True),
    *_actor_columns(),
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Column("updated_at", UtcTime),
    sa.Column("body", sa.Text, nullable=False),
    sa.Column("is_hidden", sa.Boolean),
)

events = sa.Table(
    "events",
    metadata,
    repository_key(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    *_actor_columns(),
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Column("name", sa.Text),
    sa.Column("commit", sa.Text),
    sa.Column("other_number", sa.Integer),
    sa.Column("url", sa.Text),
)

closing_links = sa.Table(
    "closing_links",
    metadata,
    repository_key(),
    sa.Column("issue", sa.Integer, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, comment="The pull request that says it fixes the issue."),
    sa.Index(None, "repository_id", "number"),
)

maintainers = sa.Table(
    "maintainers",
    metadata,
    repository_key(),
    sa.Column("login", sa.Text, primary_key=True),
    sa.Column("since", UtcTime, nullable=False),
)

corrections = sa.Table(
    "corrections",
    metadata,
    repository_key(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("created_at", UtcTime, primary_key=True),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("subject", sa.Text, primary_key=True),
    sa.Column("actor", sa.Text, nullable=False),
    sa.Column("by_maintainer", sa.Boolean, nullable=False),
    sa.Column("comment_id", sa.BigInteger),
)

documents = sa.Table(
    "documents",
    metadata,
    repository_key(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("comment_id", sa.BigInteger, primary_key=True, comment="0 for the thread's own text."),
    sa.Column("kind", sa.Text, nullable=False, comment="issue, pull, or deleted: other processes must hear of that."),
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Column("change", sa.BigInteger, nullable=False),
    sa.Column("source_digest", sa.Text, nullable=False),
    sa.Column("model", sa.Text, comment="What made the vector: empty while it waits, null if none is wanted."),
    sa.Column("terms", sa.LargeBinary),
    sa.Column("vector", sa.LargeBinary),
    sa.Column("profile", sa.JSON(none_as_null=True)),
    sa.Column("summary", sa.Text),
    sa.Index(None, "repository_id", "change"),
    sa.Index(None, "repository_id", "model"),
    sa.Index(None, "repository_id", "created_at"),
)

deletions = sa.Table(
    "deletions",
    metadata,
    repository_key(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("comment_id", sa.BigInteger, primary_key=True, comment="0 for the whole thread."),
)

# Exported records that a thread already holds, so that importing them again is nearly free.
imported_records = sa.Table(
    "imported_records",
    metadata,
    repository_key(),
    sa.Column("digest", sa.LargeBinary, primary_key=True),
    sa.Column("number", sa.Integer, nullable=False, comment="Any change to this thread drops its rows."),
    sa.Index(None, "repository_id", "number"),
)
