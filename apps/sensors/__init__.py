"""Stored recordings of motion sensors, and the page of driving."""
