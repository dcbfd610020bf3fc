"""Stays, destinations and trips, and the places that people name."""
