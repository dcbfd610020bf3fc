"""The JSON and tiles that the workspace page asks for. Every edit goes through the REST API."""
