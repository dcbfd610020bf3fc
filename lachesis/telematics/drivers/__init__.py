"""Tells a subject's own driving from rides as a passenger."""
