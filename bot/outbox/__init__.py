"""Behaviours return keyed actions; the outbox records each, then performs it once."""
