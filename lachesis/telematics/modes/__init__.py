"""Legs of trips, and the transport mode of each."""
