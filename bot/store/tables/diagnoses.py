"""The latest diagnosis of each report that the bot follows, with its evidence."""

import sqlalchemy as sa

from index.store.columns import UtcTime, metadata, repository_key

diagnoses = sa.Table(
    "diagnoses",
    metadata,
    repository_key(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("comment_id", sa.BigInteger, primary_key=True, comment="0 for the issue's own report."),
    sa.Column("login", sa.Text, nullable=False),
    sa.Column("verdict", sa.Text, nullable=False),
    sa.Column("basis", sa.Integer, comment="The thread that the verdict rests on."),
    sa.Column("fix_pull", sa.Integer),
    sa.Column("first_release", sa.Text),
    sa.Column("withheld", sa.Text, comment="Why there is no comment, though there is a verdict."),
    sa.Column("comment", sa.Text),
    sa.Column("evidence", sa.JSON, nullable=False),
    sa.Column("question_digest", sa.Text, nullable=False),
    sa.Column("sources_digest", sa.Text, nullable=False),
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Column("updated_at", UtcTime, nullable=False),
    sa.Column("on_request", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Index(None, "repository_id", "verdict"),
)

citations = sa.Table(
    "citations",
    metadata,
    repository_key(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("comment_id", sa.BigInteger, primary_key=True),
    sa.Column("cited", sa.Integer, primary_key=True),
    sa.Index(None, "repository_id", "cited"),
)
