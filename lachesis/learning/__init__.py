"""What every learned model shares: one training loop, and one file format."""
