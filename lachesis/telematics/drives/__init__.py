"""Which trips were by car."""
