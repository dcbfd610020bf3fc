"""REST endpoints for uploads, and for subjects and their devices."""
