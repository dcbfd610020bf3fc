"""How right each method is, beside its baselines on the same rows."""
