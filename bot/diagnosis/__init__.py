"""From a report to a verdict, and the comment that tells it."""
