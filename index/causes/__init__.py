"""Facts that explain a failure and need no earlier issue: unmet requirements, guards, failed imports and docs."""
