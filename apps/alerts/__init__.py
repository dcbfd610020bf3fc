"""The inbox of alerts, and their delivery."""
