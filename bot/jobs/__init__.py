"""Durable jobs: stored before anything is promised, retried, and shared between machines."""
