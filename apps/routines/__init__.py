"""Pages and queries about subjects' weeks."""
