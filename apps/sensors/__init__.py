"""Sensors' samples, speed limits, and the Driving page."""
