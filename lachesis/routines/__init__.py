"""Typical weeks, unusual weeks, synthesized weeks and the next place."""
