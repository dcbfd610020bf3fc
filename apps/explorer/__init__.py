"""The workspace: a project's map, timeline and tables."""
