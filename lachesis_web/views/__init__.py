"""The answers that belong to no app."""
