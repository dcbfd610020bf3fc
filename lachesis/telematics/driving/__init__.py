"""A vehicle's motion, its events, and profiles of driving."""
