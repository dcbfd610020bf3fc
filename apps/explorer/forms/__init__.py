"""The forms that run analyses: what is on offer, how each stands, and previews."""
