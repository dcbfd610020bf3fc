"""REST endpoints, one module for each collection."""
