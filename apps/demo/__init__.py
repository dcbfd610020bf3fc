"""Simulated projects with a guided tour, for someone with no file at hand."""
