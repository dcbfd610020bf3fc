"""Destinations, the trips between them, and the paths that those trips take."""
