"""Fixes that devices send as they go."""
