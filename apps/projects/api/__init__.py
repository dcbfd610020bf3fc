"""REST endpoints for projects, their members, and accounts."""
