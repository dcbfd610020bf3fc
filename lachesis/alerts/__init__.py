"""Finds movement that should worry whoever watches a subject."""
