"""Seeded, simulated tracks, for demonstrations and tests. Nothing here was ever recorded."""
