"""Results as people read them: titled columns, charts and tables."""
