"""The comments of the track record. Marks are stored as corrections."""

import sqlalchemy as sa

from index.store.columns import UtcTime, metadata, repository_key

recorded_comments = sa.Table(
    "recorded_comments",
    metadata,
    repository_key(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("report_id", sa.BigInteger, primary_key=True, comment="The comment that it answers; 0 for the issue."),
    sa.Column("origin", sa.Text, primary_key=True, comment="posted, shadow or replay."),
    sa.Column("position", sa.Integer, primary_key=True, comment="Rises where an edit makes another claim."),
    sa.Column("login", sa.Text, nullable=False, comment="Whose report it answers."),
    sa.Column("claim", sa.JSON, nullable=False),
    sa.Column("text", sa.Text, comment="Null once something that it may quote was edited or deleted."),
    sa.Column("disliked_at", UtcTime, comment="When the reporter or a maintainer gave it a thumbs-down."),
    sa.Column("reactions_read_at", UtcTime),
)

shadow_progress = sa.Table(
    "shadow_progress",
    metadata,
    repository_key(),
    sa.Column("number", sa.Integer, nullable=False, comment="Issues up to this one have their would-be comments."),
)
