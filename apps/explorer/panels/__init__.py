"""What the panels say about a project and its results."""
