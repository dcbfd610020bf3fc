"""Pages for projects, and for getting in."""
