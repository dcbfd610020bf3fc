"""The simulated lives that the demo shows."""
