"""Look-ahead models and their predictions."""
