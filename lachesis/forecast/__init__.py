"""Where a subject will be in a minute or two."""
