"""The track record: each comment that was posted, or would have been, beside how its thread ended."""
