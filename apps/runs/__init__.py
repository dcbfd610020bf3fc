"""Runs of analyses, their reusable parts and their outputs."""
